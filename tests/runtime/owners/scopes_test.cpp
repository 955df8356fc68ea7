#include <future>
#include <optional>
#include <thread>

#include "owners/fixture.hpp"

using namespace subject;
using cbank::bank;
using probe::pinned;
using probe::stream;

using scopes = fixture;

TEST_F(scopes, start_with_the_values_at_creation_and_then_go_their_own_way) {
  const stream on;
  const int queued = 5;
  EXPECT_CUDA(upload(first().gain, &queued, on));
  const bank earlier(first().gain);
  const bank later(first().gain);
  EXPECT_CUDA(upload(first().gain, 6));
  {
    const bank::scope in(earlier);
    EXPECT_EQ(look().gain, 5);
    EXPECT_CUDA(upload(first().gain, 7));
  }
  EXPECT_EQ(look(earlier).gain, 7);
  EXPECT_EQ(look(later).gain, 5);
  EXPECT_EQ(look().gain, 6);
}

TEST_F(scopes, nest_and_the_innermost_that_names_a_variable_wins) {
  const bank outer(first().gain);
  const bank inner(first().bias);
  const bank::scope in_outer(outer);
  EXPECT_CUDA(upload(first().gain, 10));
  {
    const bank::scope in_inner(inner);
    EXPECT_CUDA(upload(first().bias, 20));
    EXPECT_EQ(look().gain, 10);
    EXPECT_EQ(look(outer).gain, 10);
    EXPECT_EQ(look().bias, 20);
  }
  EXPECT_EQ(look().bias, 2);
  EXPECT_EQ(look(bank(first().gain)).gain, 10) << "a new bank starts with what its creator sees";
}

TEST_F(scopes, may_end_out_of_order_or_on_another_thread) {
  const bank earlier(first().gain);
  const bank later(first().gain);
  std::optional<bank::scope> outer(earlier);
  EXPECT_CUDA(upload(first().gain, 10));
  std::optional<bank::scope> inner(later);
  EXPECT_CUDA(upload(first().gain, 20));
  outer.reset();
  EXPECT_EQ(look().gain, 20);
  std::thread([&] { inner.reset(); }).join();
  EXPECT_EQ(look().gain, 1);
}

TEST_F(scopes, belong_to_one_thread_and_any_thread_may_enter) {
  const bank own(first().gain);
  const bank::scope in(own);
  EXPECT_CUDA(upload(first().gain, 10));
  EXPECT_EQ(std::async(std::launch::async, [] { return look().gain; }).get(), 1);
  EXPECT_EQ(std::async(std::launch::async, [&] { return look(own).gain; }).get(), 10);
}

TEST_F(scopes, stay_with_a_bank_that_moves) {
  bank own(first().gain);
  const bank::scope in(own);
  EXPECT_CUDA(upload(first().gain, 10));
  std::vector<bank> moved;
  moved.push_back(std::move(own));
  EXPECT_EQ(look().gain, 10);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_REFUSED(const bank::scope empty(own), bank, "has been moved from");
  own = std::move(moved.front());
  EXPECT_EQ(look(own).gain, 10);
}

TEST_F(scopes, cover_what_a_pattern_matches) {
  const bank both(cbank::matching(std::string("*::ga?n")));
  {
    const bank::scope in(both);
    EXPECT_CUDA(upload(first().gain, 10));
    EXPECT_CUDA(upload(second().gain, 20));
  }
  EXPECT_EQ(look(both, first()).gain, 10);
  EXPECT_EQ(look(both, second()).gain, 20);
  EXPECT_EQ(look(first()).gain + look(second()).gain, 2);
}

TEST_F(scopes, leave_their_bank_in_a_captured_graph) {
  const stream on;
  const pinned<reading> out;
  const int value = 10;
  const bank own(first().gain);
  const bank other(first().gain);
  const probe::graph recorded(on, [&] {
    const bank::scope in(own);
    EXPECT_CUDA(upload(first().gain, &value, on));
    EXPECT_CUDA(launch_look(first(), out.get(), on));
  });
  const bank::scope in(other);
  recorded.launch(on);
  on.wait();
  EXPECT_EQ(out[0].gain, 10);
  EXPECT_EQ(look().gain, 1);
}

TEST_F(scopes, wait_for_no_other_stream) {
  const stream busy;
  const stream on;
  const pinned<int> flags(3);
  const pinned<reading> out;
  const bank own(first().gain, tone);
  const auto work = [&] {
    const bank::scope in(own);
    EXPECT_CUDA(upload(first().gain, &flags[2], on));
    EXPECT_CUDA(upload(first().bias, &flags[2], on));
    cbank::set(tone, 3, on);
    EXPECT_CUDA(launch_look(first(), out.get(), on));
    on.wait();
  };
  probe::launch_gate(flags.get(), busy);
  work();
  std::atomic_ref<int>(flags[0]).store(1);
  busy.wait();
  EXPECT_EQ(flags[1], 0) << "the first use of a bank waited for the busy stream";
  EXPECT_EQ(out[0].tone, 3);
}

TEST_F(scopes, have_their_work_finished_when_the_bank_ends) {
  for (const bool a_graph_keeps_the_load : {false, true}) {
    const stream on;
    const pinned<int> flags(2);
    const pinned<reading> out;
    std::optional<probe::graph> recorded;
    std::jthread opener;
    {
      const bank own(first().gain);
      const bank::scope in(own);
      if (a_graph_keeps_the_load) recorded.emplace(on, [&] { cbank::set(pitch, 1, on); });
      probe::launch_gate(flags.get(), on);
      EXPECT_CUDA(launch_look(first(), out.get(), on));
      opener = std::jthread([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        std::atomic_ref<int>(flags[0]).store(1);
      });
    }
    EXPECT_EQ(out[0].bias, 2);
  }
}

TEST_F(scopes, give_sixteen_threads_no_wrong_launch) {
  constexpr int threads = 16;
  const int each = probe::scaled(1000, 10'000'000 / threads);
  const pinned<int> wrong;
  const pinned<int> sources(threads);
  std::vector<std::jthread> workers;
  workers.reserve(threads);
  for (int id = 0; id < threads; ++id) {
    workers.emplace_back([&, id] {
      const stream on;
      const bank own(first().gain);
      cudaGraph_t source = nullptr;
      cudaGraphExec_t recorded = nullptr;
      {
        const bank::scope in(own);
        sources[id] = -1 - id;
        EXPECT_CUDA(cudaStreamBeginCapture(on, cudaStreamCaptureModeRelaxed));
        EXPECT_CUDA(upload(first().gain, &sources[id], on));
        EXPECT_CUDA(launch_verify(first(), -1 - id, wrong.get(), on));
        EXPECT_CUDA(cudaStreamEndCapture(on, &source));
        EXPECT_CUDA(cudaGraphInstantiate(&recorded, source, 0));
      }
      for (int i = 0; i < each; ++i) {
        if (i % 8 == 0) {
          ASSERT_EQ(cudaGraphLaunch(recorded, on), cudaSuccess);
          continue;
        }
        const bank::scope in(own);
        const int value = i * threads + id;
        // That CUDA reads a small pageable source at once rests on experiment.
        ASSERT_EQ(upload(first().gain, &value, on), cudaSuccess);
        ASSERT_EQ(launch_verify(first(), value, wrong.get(), on), cudaSuccess);
      }
      on.wait();
      EXPECT_CUDA(cudaGraphExecDestroy(recorded));
      EXPECT_CUDA(cudaGraphDestroy(source));
    });
  }
  workers.clear();
  EXPECT_EQ(wrong[0], 0);
}
