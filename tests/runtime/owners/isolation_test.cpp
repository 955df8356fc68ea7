// CBANK_ISOLATE, from isolate.cpp.

#include <latch>
#include <semaphore>

#include "owners/fixture.hpp"

using namespace subject;
using cbank::bank;

namespace {

class isolation : public fixture {
 protected:
  const unit& isolated = unit_of<kind::isolated>();
  const unit& per_thread = unit_of<kind::per_thread>();
};

/// Each thread uploads, clears and launches on two streams of its own, and waits only at the end.
int wrong_launches(const unit& in, int threads, int each, bool clears) {
  std::atomic<int> wrong{0};
  std::latch together(threads);
  std::vector<std::jthread> all;
  all.reserve(static_cast<std::size_t>(threads));
  for (int id = 0; id < threads; ++id) {
    all.emplace_back([&, id] {
      const std::array<probe::stream, 2> streams;
      const probe::pinned<sight> out(each);
      together.arrive_and_wait();
      for (int i = 0; i < each; ++i) {
        const int value = i * threads + id;
        cudaStream_t on = streams[i / 3 % 2];
        if (clears) {
          EXPECT_CUDA(cudaMemsetAsync(address_of(in.total), 0, sizeof(int), on));
        }
        EXPECT_CUDA(upload(in.first, &value, on));
        EXPECT_CUDA(launch_look(in, &out[i], on, nullptr, i % 16 == 0 ? 50 : 0));
      }
      for (const probe::stream& on : streams) on.wait();
      for (int i = 0; i < each; ++i) {
        const int value = i * threads + id;
        wrong += out[i].first[0] != value || (clears && out[i].total != value) ? 1 : 0;
      }
    });
  }
  all.clear();
  return wrong;
}

}  // namespace

TEST_F(isolation, gives_each_thread_its_last_upload_or_else_the_latest) {
  worker early;
  worker idle;
  early([&] { put(isolated.first, 1); });
  EXPECT_EQ(see(isolated).first[0], 1);
  put(isolated.first, 2);
  on_new_thread([&] { put(isolated.first, 3), put(isolated.first, 4, 1); });
  EXPECT_EQ(early([&] { return see(isolated).first; }), (words{1, 4, 0, 0}));
  EXPECT_EQ(see(isolated).first, (words{2, 4, 0, 0}));
  EXPECT_EQ(idle([&] { return see(isolated).first; }), (words{3, 4, 0, 0}));
}

TEST_F(isolation, makes_no_load_while_the_host_holds_a_stream) {
  constexpr int count = 6;
  const std::array<probe::stream, count> streams;
  const probe::pinned<sight> out(count);
  put(isolated.first, -1);
  EXPECT_EQ(see(isolated).first[0], -1);
  std::binary_semaphore gate(0);
  const auto wait = [](void* given) { static_cast<std::binary_semaphore*>(given)->acquire(); };
  const auto call = [&](int value) {
    EXPECT_CUDA(upload(isolated.first, &value, streams[value]));
    EXPECT_CUDA(launch_look(isolated, &out[value], streams[value], nullptr, 50));
  };
  EXPECT_CUDA(cudaLaunchHostFunc(streams[0], wait, &gate));
  call(0);
  call(1);
  streams[1].wait();
  for (int value = 2; value < count; ++value) call(value);
  gate.release();
  for (int value = 0; value < count; ++value) {
    streams[value].wait();
    EXPECT_EQ(out[value].first[0], value);
  }
}

TEST_F(isolation, keeps_a_call_on_a_held_stream_to_one_load) {
  const probe::stream held;
  const probe::stream other;
  const probe::pinned<sight> out(5);
  std::binary_semaphore gate(0);
  const auto wait = [](void* given) { static_cast<std::binary_semaphore*>(given)->acquire(); };
  const auto call = [&](int value, cudaStream_t on) {
    EXPECT_CUDA(upload(isolated.first, &value, on));
    EXPECT_CUDA(launch_look(isolated, &out[value], on));
  };
  // This leaves the stream with a mark on the first load, and a habit of the second.
  call(1, held);
  held.wait();
  EXPECT_CUDA(cudaLaunchHostFunc(other, wait, &gate));
  EXPECT_CUDA(launch_look(isolated, out.get(), other));
  call(2, held);
  gate.release();
  EXPECT_CUDA(cudaDeviceSynchronize());
  put(isolated.common, 9);

  EXPECT_CUDA(cudaLaunchHostFunc(held, wait, &gate));
  call(3, held);
  call(4, other);
  auto passing = std::async(std::launch::async, [&] { other.wait(); });
  EXPECT_EQ(passing.wait_for(std::chrono::seconds(20)), std::future_status::ready);
  gate.release();
  passing.get();
  held.wait();
  for (int value = 1; value <= 4; ++value) EXPECT_EQ(out[value].first[0], value);
}

TEST_F(isolation, leaves_other_constants_shared) {
  worker other;
  other([&] { put(isolated.common, 1); });
  put(isolated.common, 2);
  EXPECT_EQ(other([&] { return see(isolated).common[0]; }), 2);
}

TEST_F(isolation, gives_no_thread_or_stream_a_wrong_launch) {
  const int each = probe::scaled(200, 20'000);
  EXPECT_EQ(wrong_launches(isolated, 8, each, false), 0);
  EXPECT_EQ(wrong_launches(per_thread, 8, each, true), 0);
  EXPECT_EQ(wrong_launches(unit_of<kind::in_turns>(), 8, each / 4, false), 0);
}

TEST_F(isolation, holds_for_more_threads_than_it_has_loads) {
  EXPECT_EQ(wrong_launches(isolated, 48, 20, false), 0);
  EXPECT_EQ(wrong_launches(per_thread, 48, 20, true), 0);
}

TEST_F(isolation, keeps_each_threads_counter_however_many_there_are) {
  std::array<worker, 40> threads;
  for (int id = 0; id < 40; ++id)
    threads[id]([&] { put(per_thread.total, 1000 * id), put(per_thread.first, id); });
  for (int round = 1; round <= 2; ++round) {
    for (int id = 0; id < 40; ++id)
      EXPECT_EQ(threads[id]([&] { return see(per_thread).total; }), 1000 * id + round * id);
  }
}

TEST_F(isolation, lets_workers_and_later_threads_use_the_counter_of_the_last_to_clear) {
  on_new_thread([&] {
    put(per_thread.first, 5);
    put(per_thread.total, 0);
    for (int i = 0; i < 3; ++i) on_new_thread([&] { see(per_thread); });
    EXPECT_EQ(see(per_thread).total, 20);
  });
  int back = 0;
  EXPECT_CUDA(cudaMemcpyFromSymbol(&back, per_thread.total, sizeof back));
  EXPECT_EQ(back, 20);
}

TEST_F(isolation, gives_a_kernel_its_threads_counter_through_an_address_from_another) {
  worker taker;
  int* const kept = taker([&] { return put(per_thread.total, 1), address_of(per_thread.total); });
  EXPECT_CUDA(cudaMemsetAsync(kept, 2, 1, nullptr));
  EXPECT_EQ(see(per_thread, nullptr, kept).pointed, 2);
  EXPECT_EQ(see(plain, nullptr, kept).pointed, 2);
  EXPECT_EQ(taker([&] { return see(per_thread, nullptr, kept).pointed; }), 1);
}

TEST_F(isolation, gives_a_graph_the_values_of_the_thread_that_replays_it) {
  const probe::stream on;
  const probe::pinned<sight> out;
  const probe::pinned<int> source;
  const probe::graph recorded(on, [&] {
    EXPECT_CUDA(upload(isolated.second, source.get(), on));
    EXPECT_CUDA(launch_look(isolated, out.get(), on));
  });
  std::array<worker, 2> threads;
  for (int id = 0; id < 2; ++id) threads[id]([&] { put(isolated.first, 10 + id); });
  for (int id = 0; id < 2; ++id) {
    source[0] = 20 + id;
    threads[id]([&] { recorded.launch(on), on.wait(); });
    EXPECT_EQ(out[0].first[0] + out[0].second[0], 30 + 2 * id);
  }
  EXPECT_EQ(threads[0]([&] { return see(isolated).second[0]; }), 20);
}

TEST_F(isolation, yields_to_a_bank_in_scope) {
  put(isolated.first, 1);
  const bank own(isolated.first);
  on_new_thread([&] { put(isolated.first, 2); });
  put(own, isolated.second, 3);
  EXPECT_EQ(see(own, isolated).first[0], 1);
  put(own, isolated.first, 4);
  EXPECT_EQ(see(isolated).first[0] * 10 + see(isolated).second[0], 13);
}

TEST_F(isolation, lets_streams_overlap) {
  const std::array<probe::stream, 2> streams;
  const probe::pinned<int> flags(2);
  const probe::pinned<sight> out(2);
  const auto launch = [&](int index, int value) {
    EXPECT_CUDA(upload(isolated.first, &value, streams[index]));
    EXPECT_CUDA(launch_look(isolated, &out[index], streams[index], nullptr, 2000));
  };
  // Making a load may wait for the device, as loading the gate's kernel does.
  flags[0] = 1;
  probe::launch_gate(flags.get(), streams[0]);
  for (int i = 0; i < 2; ++i) launch(i, i + 1);
  EXPECT_CUDA(cudaDeviceSynchronize());
  flags[0] = 0;
  probe::launch_gate(flags.get(), streams[0]);
  for (int i = 0; i < 2; ++i) launch(i, i + 3);
  streams[1].wait();
  std::atomic_ref<int>(flags[0]).store(1);
  streams[0].wait();
  EXPECT_EQ(flags[1], 0) << "the second stream waited for the first";
  EXPECT_EQ(out[0].first[0] * 10 + out[1].first[0], 34);
}
