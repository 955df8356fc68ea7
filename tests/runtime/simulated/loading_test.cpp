// Files that cannot be loaded, differ from their host code, or come and go at a bad moment.

#include <chrono>
#include <memory>
#include <thread>

#include "device/rig.hpp"
#include "simulated/file.hpp"

using namespace probe;

namespace skewed {
CBANK_CONSTANT(int, only);
CBANK_CONSTANT(int, reloaded, 1);
}  // namespace skewed

namespace {

template <int Status>
void expect_skipped(const char* cause) {
  simulated::file other([](void**, const void*) { return Status; });
  other.declare<params_cbank_tag>(params, {});
  other.declare<skewed::only_cbank_tag>(skewed::only, 0);
  cbank::preload();
  cbank::set(params.steps, Status);
  EXPECT_EQ(seen(nullptr).params.steps, Status);
  EXPECT_REFUSED(cbank::set(skewed::only, 1), no_code, cause);
}

}  // namespace

TEST(files_whose_ptx_cannot_be_compiled, are_skipped_unless_all_are) {
  expect_skipped<cudaErrorUnsupportedPtxVersion>("a toolkit that is newer than the driver");
  expect_skipped<cudaErrorJitCompilerNotFound>("PTX compiler is missing or turned off");
  expect_skipped<cudaErrorJitCompilationDisabled>("PTX compiler is missing or turned off");
}

TEST(a_trimmed_copy, is_never_written_or_read_while_another_is) {
  simulated::file unread;
  simulated::file read;
  unread.trim();
  for (simulated::file* file : {&unread, &read})
    file->declare<skewed::only_cbank_tag>(skewed::only, 0);
  cbank::set(skewed::only, 5);
  EXPECT_EQ(cbank::get(skewed::only), 5);
  EXPECT_EQ(cbank::address(skewed::only), read.on_device(skewed::only));
  EXPECT_EQ(*unread.on_device(skewed::only), 0);
  EXPECT_EQ(cbank::handle_of(skewed::only).copies(), 1U);

  simulated::file late;
  late.declare<skewed::only_cbank_tag>(skewed::only, 0);
  cbank::preload();
  EXPECT_EQ(*late.on_device(skewed::only), 5);
}

TEST(a_trimmed_copy, holds_the_value_if_no_other_can) {
  simulated::file unread;
  simulated::file foreign("1000");
  unread.trim();
  for (simulated::file* file : {&unread, &foreign})
    file->declare<skewed::only_cbank_tag>(skewed::only, 0);
  cbank::set(skewed::only, 6);
  EXPECT_EQ(cbank::get(skewed::only), 6);
}

TEST(a_copy_of_another_size, stops_every_write_to_that_constant_alone) {
  cbank::batch().set(params.steps, 1).set(weights[0], 1).commit();
  for (const std::size_t bytes : {4U, 12U}) {
    simulated::file other;
    other.declare<params_cbank_tag>(params, {});
    other.resize_on_device(bytes);
    const std::string cause = "(probe::params): it has 8 bytes in host code but " +
                              std::to_string(bytes) + " in device code";
    cbank::preload();
    EXPECT_REFUSED(cbank::set(params, {}), layout_mismatch, cause);
    EXPECT_REFUSED(cbank::batch().set(weights[0], 2).set(params.dt, 0).commit(), layout_mismatch,
                   cause);
    EXPECT_EQ(cbank::copy_to(params, "abc", 4), cudaErrorInvalidValue);
    cbank::set(weights[1], 3);
  }
  EXPECT_EQ(seen(nullptr).params.steps, 1);
  EXPECT_EQ(seen(nullptr).weights[0], 1);
}

TEST(a_plugin, may_be_closed_while_another_library_is_being_filled) {
  const auto pause = [] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  const stream busy;
  cbank::set(params.steps, 7, busy);
  auto leaving = std::make_unique<plugin>();
  cbank::preload();
  {
    const gate closed(busy);
    simulated::file& late = simulated::file_in_a_library().emplace();
    late.declare<params_cbank_tag>(params, {});
    std::jthread filler(cbank::preload);  // It waits for the context.
    pause();
    const std::jthread closer([&] { leaving.reset(); });
    pause();
    closed.open();
    filler.join();
    EXPECT_EQ(late.on_device(params)->steps, 7);
  }
  simulated::file_in_a_library().reset();
}

TEST(the_only_copy, leaves_its_value_to_the_next) {
  const stream on;
  std::optional<simulated::file> plugin;
  const auto load = [&] {
    plugin.emplace().declare<skewed::reloaded_cbank_tag>(skewed::reloaded, 1);
  };
  load();
  cbank::set(skewed::reloaded, 7, on);
  plugin.reset();
  EXPECT_EQ(cbank::get(skewed::reloaded), 7);
  load();
  cbank::preload();
  EXPECT_EQ(plugin ? *plugin->on_device(skewed::reloaded) : 0, 7);
}

TEST(a_late_copy, that_has_not_been_filled_is_refused_under_capture) {
  const stream on;
  cbank::set(params.steps, 1, on);
  simulated::file late;
  late.declare<params_cbank_tag>(params, {});
  const graph recorded(
      on, [&] { EXPECT_REFUSED(cbank::set(params.steps, 2, on), capture, "cbank::preload"); });
}

TEST(a_library_that_a_graph_writes, says_so_when_it_is_unloaded) {
  const stream on;
  std::optional<plugin> leaving(std::in_place);
  cbank::preload();
  const graph recorded(on, [&] { cbank::set(params.steps, 2, on); });
  testing::internal::CaptureStderr();
  leaving.reset();
  EXPECT_NE(testing::internal::GetCapturedStderr().find("must not be launched"), std::string::npos);
}
