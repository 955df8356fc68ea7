// What a bank does not name stays shared, and the rest of the library works beside banks.

#include <future>
#include <optional>
#include <thread>

#include <set>

#include "owners/fixture.hpp"

using namespace subject;
using cbank::bank;
using probe::pinned;
using probe::stream;

using sharing = fixture;

TEST_F(sharing, brings_an_upload_to_every_bank) {
  const bank earlier(first().gain);
  const bank later(first().gain);
  EXPECT_CUDA(upload(first().bias, 10));
  EXPECT_EQ(look(earlier).bias + look(later).bias, 20);
  {
    const stream on;
    const int value = 30;
    const bank::scope in(earlier);
    EXPECT_CUDA(upload(first().bias, &value, on));
    EXPECT_EQ(look(first(), on).bias, 30);
  }
  EXPECT_EQ(look().bias + look(later).bias, 60);
  EXPECT_EQ(look(bank(first().gain)).bias, 30);
}

TEST_F(sharing, reads_each_kind_of_source_when_cuda_does) {
  const stream on;
  const pinned<int> source;
  void* on_device = nullptr;
  EXPECT_CUDA(cudaMalloc(&on_device, sizeof(int)));
  const bank earlier(first().gain);
  const bank later(first().gain);
  const auto biases = [&] {
    on.wait();
    return look().bias + look(earlier).bias + look(later).bias;
  };
  source[0] = 10;
  EXPECT_CUDA(upload(first().bias, source.get(), on));
  EXPECT_EQ(biases(), 30);

  source[0] = 20;
  EXPECT_CUDA(cudaMemcpyAsync(on_device, source.get(), sizeof(int), cudaMemcpyDefault, on));
  EXPECT_CUDA(
      cudaMemcpyToSymbolAsync(first().bias, on_device, sizeof(int), 0, cudaMemcpyDefault, on));
  EXPECT_EQ(biases(), 60);
  EXPECT_CUDA(cudaFree(on_device));

  int pageable = 0;
  const probe::graph recorded(on, [&] { EXPECT_CUDA(upload(first().bias, &pageable, on)); });
  pageable = 30;
  recorded.launch(on);
  EXPECT_EQ(biases(), 90);
}

TEST_F(sharing, brings_sets_and_tables_to_every_load) {
  cbank::set(pitch, 4);
  cbank::set(steps, {1, 2});
  const bank own(first().gain);
  EXPECT_EQ(look(own).pitch + look(own).steps, 7);
  {
    const bank::scope in(own);
    cbank::set(pitch, 5);
    cbank::set(steps, std::vector<int>(1000, 1));
  }
  for (const reading& seen : {look(own), look(own, second()), look()}) {
    EXPECT_EQ(seen.pitch + seen.steps, 1005);
  }
  cbank::release(steps);
  EXPECT_EQ(look(own).steps, 0);
  EXPECT_EQ(cbank::handle_of(pitch).copies(), cbank::handle_of(tone).copies());
}

TEST_F(sharing, leaves_a_named_constant_of_the_library_to_the_bank_in_every_file) {
  cbank::set(tone, 3);
  for (const bank& own :
       {bank(tone), bank(cbank::find("subject::tone")), bank(cbank::matching("subject::t*"))}) {
    {
      const bank::scope in(own);
      EXPECT_EQ(cbank::get(tone), 3);
      cbank::set(tone, 4);
      EXPECT_EQ(cbank::get(tone), 4);
      const int value = 5;
      EXPECT_CUDA(cbank::copy_to_sync(tone, &value, sizeof value));
      cbank::batch().set(pitch, 6).set(tone, 7).commit();
    }
    EXPECT_EQ(look(own, first()).tone + look(own, second()).tone, 14);
    EXPECT_EQ(look(first()).tone + look(second()).tone, 6);
    EXPECT_EQ(look(own).pitch + look().pitch, 12);
  }
}

TEST_F(sharing, keeps_the_deep_copy_that_a_bank_started_with) {
  const int values[] = {11, 22};
  cbank::set(linked, cbank::deep_copy(chain{&values[0]}));
  const bank own(linked);
  for (int i = 0; i < 200; ++i) {
    cbank::set(linked, cbank::deep_copy(chain{&values[1]}));
    EXPECT_CUDA(cudaDeviceSynchronize());
  }
  EXPECT_EQ(look(own).linked, 11);
  EXPECT_EQ(look().linked, 22);
}

TEST_F(sharing, keeps_only_the_deep_copies_that_graphs_have_left_to_some_owner) {
  const stream on;
  const bank kept(linked);
  const bank busy(linked);
  std::set<const int*> addresses;
  const auto set_in_a_graph = [&](const bank& entered, int value) {
    const bank::scope in(entered);
    const auto copy = cbank::deep_copy(chain{&value}, on);
    addresses.insert(copy[0].to);
    probe::graph(on, [&] { cbank::set(linked, copy, on); }).launch(on);
    on.wait();
  };
  set_in_a_graph(kept, 11);
  for (int i = 0; i < 2000; ++i) set_in_a_graph(busy, i);
  EXPECT_EQ(look(kept).linked, 11);
  EXPECT_EQ(look(busy).linked, 1999);
  EXPECT_LT(addresses.size(), 1000U) << "their memory was not used again";
}

TEST_F(sharing, leaves_the_host_value_to_the_code_outside_banks) {
  const bank own(tone);
  cbank::set(tone, 3);
  inside(own, [] { cbank::batch().set(tone, 4).set(pitch, 5).commit(); });
  EXPECT_EQ(cbank::value(tone), 3);
  EXPECT_EQ(cbank::value(pitch), 5);
}

TEST_F(sharing, gives_each_bank_its_own_leases) {
  const stream on;
  const bank own(tone, first().gain);
  const auto in_the_bank = [&](const std::function<void(cudaStream_t)>& work) {
    std::async(std::launch::async, [&] {
      const stream other;
      const bank::scope in(own);
      work(other);
      other.wait();
    }).get();
  };
  const cbank::lease held(on, tone, pitch, first().gain);
  in_the_bank([](cudaStream_t other) {
    const cbank::lease beside(other, tone, first().gain);
    cbank::set(tone, 8, other);
  });
  EXPECT_REFUSED(in_the_bank([](cudaStream_t other) { cbank::set(pitch, 1, other); }), lease,
                 "another thread holds a lease");
  EXPECT_EQ(look(own).tone, 8);
}

TEST_F(sharing, puts_every_load_in_a_captured_upload) {
  const stream on;
  const int value = 9;
  const bank staying(first().gain);
  std::optional<bank> going(std::in_place, first().gain);
  {
    const probe::graph recorded(on, [&] {
      EXPECT_CUDA(upload(first().bias, &value, on));
      cbank::set(pitch, 8, on);
    });
    going.reset();
    recorded.launch(on);
    on.wait();
    EXPECT_EQ(look(staying).bias + look(staying).pitch, 17);
    EXPECT_EQ(look(bank(first().bias, pitch)).bias, 9);
  }
  EXPECT_EQ(look(bank(first().gain)).pitch, 8);
}

TEST_F(sharing, misses_no_upload_while_banks_come_and_go) {
  std::atomic<int> done{0};
  std::jthread writer([&](const std::stop_token& stop) {
    const stream on;
    for (int value = 1; !stop.stop_requested(); ++value) {
      EXPECT_CUDA(upload(first().bias, &value, on));
      cbank::set(pitch, value, on);
      on.wait();
      done = value;
    }
  });
  std::vector<bank> all(4);
  for (int i = 0; i < probe::scaled(100, 2000); ++i) {
    bank& fresh = all[static_cast<std::size_t>(i) % all.size()] = bank(first().gain);
    const int least = done;
    const reading now = look(fresh);
    ASSERT_GE(std::min(now.bias, now.pitch), least);
    while (done == least) std::this_thread::yield();
  }
  writer.request_stop();
  writer.join();
  for (const bank& sharer : all) EXPECT_EQ(look(sharer).bias + look(sharer).pitch, 2 * done);
}

TEST_F(sharing, gives_back_the_memory_of_ended_banks) {
  look(bank(first().gain, tone));
  const std::size_t before = probe::free_memory();
  for (int i = 0; i < 2000; ++i) const bank brief(first().gain, tone);
  EXPECT_GE(probe::free_memory(), before);
}
