// Libraries that are loaded and unloaded while constants have values.

#include <dlfcn.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <thread>

#include "device/rig.hpp"

using namespace probe;

TEST(plugin, is_filled_as_it_loads) {
  const stream on;
  for (const int steps : {1, 2}) {
    cbank::set(params, {0.5F, steps}, on);
    cbank::set(transition, std::vector<double>(3, steps), on);
    const plugin late;
    const view there = seen_by(late.kernels, on);
    EXPECT_EQ(there.params.steps, steps);
    EXPECT_EQ(there.sum, 3 * steps);
    EXPECT_EQ(cbank::handle_of(params).copies(), expected_copies() + 1);
    cbank::set(params.dt, 4, on);
    EXPECT_EQ(seen_by(late.kernels, on).params.dt, 4);
    cbank::set(params.dt, 5, on);  // Still queued when the library goes.
  }
  EXPECT_EQ(dlopen(plugin_path(), RTLD_NOW | RTLD_NOLOAD), nullptr) << "it was not unloaded";
  EXPECT_EQ(cbank::handle_of(params).copies(), expected_copies());
  cbank::set(params.steps, 6, on);
  EXPECT_EQ(seen(on).params.steps, 6);
}

TEST(plugin, may_be_loaded_under_capture) {
  const stream on;
  cbank::set(params, {7, 1}, on);
  std::unique_ptr<plugin> late;
  const graph recorded(on, [&] {
    late = std::make_unique<plugin>();
    cbank::set(params.steps, 2, on);
  });
  recorded.launch(on);
  const view there = seen_by(late->kernels, on);
  EXPECT_EQ(there.params.dt + static_cast<float>(there.params.steps), 9);
}

TEST(plugin, makes_an_older_graph_an_error_until_that_is_destroyed) {
  const stream on;
  cbank::set(params.steps, 7, on);
  const auto record = [&] { cbank::set(params.steps, 9, on); };
  std::optional<graph> older(std::in_place, on, record);
  testing::internal::CaptureStderr();
  const plugin late;
  EXPECT_NE(testing::internal::GetCapturedStderr().find("dlopen(probe::params): a graph that"),
            std::string::npos);
  EXPECT_EQ(seen_by(late.kernels, on).params.steps, 7);
  EXPECT_REFUSED(cbank::preload(), capture, "Destroy that graph and capture another");
  EXPECT_REFUSED(cbank::get(params.steps), capture, "would miss the copy in a library");
  cbank::set(weights[0], 1, on);
  const graph newer(on, record);
  older.reset();
  newer.launch(on);
  EXPECT_EQ(cbank::get(params.steps, on), 9);
  EXPECT_EQ(seen_by(late.kernels, on).params.steps, 9);
}

TEST(plugin, has_the_value_at_its_first_launch_while_others_launch_load_and_unload) {
  cbank::set(pattern, std::vector<int>(1200, 5));
  const pinned<int> wrong(4);
  // The rig learns of a plugin's kernels only when it is really loaded, and another thread's call
  // may keep it from one round to the next.
  std::mutex loading;
  reader kernels{};
  {
    std::vector<std::jthread> others;
    others.emplace_back([&](const std::stop_token& stop) {
      const stream on;
      while (!stop.stop_requested()) {
        readers()[0].verify(5, &wrong[2], on);
        cbank::set(pattern[1000], 6, on);
        on.wait();
      }
    });
    others.emplace_back([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        // Each new thread, and each other library, takes the loader's lock.
        std::thread([] { cbank::set(weights[1], 2); }).join();
        if (void* const other = dlopen("libutil.so.1", RTLD_NOW)) dlclose(other);
      }
    });
    const auto come_and_go = [&](int* count) {
      const stream on;
      for (int i = 0; i < scaled(10, 40); ++i) {
        const std::scoped_lock lock(loading);
        const plugin brief;
        if (brief.kernels.verify != nullptr) kernels = brief.kernels;
        kernels.verify(5, count, on);
        on.wait();
      }
    };
    const std::jthread first(come_and_go, &wrong[0]);
    const std::jthread second(come_and_go, &wrong[1]);
  }
  EXPECT_EQ(wrong[0] + wrong[1] + wrong[2], 0);
}

TEST(plugin, may_come_and_go_while_another_thread_sets) {
  std::atomic<int> last{0};
  {
    const std::jthread writer([&](const std::stop_token& stop) {
      const stream on;
      while (!stop.stop_requested()) {
        cbank::set(params.steps, last + 1, on);
        on.wait();
        ++last;
      }
    });
    for (int i = 0; i < scaled(20, 50); ++i) {
      const int before = last;
      const plugin brief;
      while (i % 2 == 0 && last < before + 2) std::this_thread::yield();
    }
  }
  EXPECT_EQ(seen(nullptr).params.steps, last);
}
