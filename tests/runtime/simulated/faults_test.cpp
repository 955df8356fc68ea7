// Fails every CUDA call of a tour through the library, one at a time.

#include <thread>

#include "device/module.hpp"
#include "simulated/file.hpp"
#include "simulated/image.hpp"

using namespace probe;

namespace unbuilt {
CBANK_CONSTANT(int, only);
CBANK_CONSTANT(int, attached);
}  // namespace unbuilt

namespace {

void write_on_streams(cudaStream_t on) {
  cbank::set(params, {1, 2}, on);
  for (int i = 0; i < 600; ++i) cbank::set(weights[0], 3);
  cbank::set(weights[1], 4, cbank::all_devices);
  cbank::set(transition, {1, 2}, on);
  cbank::reserve(transition, 100, on);
  cbank::set(transition, std::vector<double>(200'000), on);
  cbank::release(transition, on);
  cbank::set(transition, {5, 6}, on);
}

void capture_a_deep_copy(cudaStream_t on) {
  const float value = 1;
  cbank::set(holders[0], cbank::deep_copy(holder{&value}, on), on);
  const auto copy = cbank::deep_copy(holder{&value}, on);
  cbank::set(holders[0], copy, on);
  std::exception_ptr thrown;
  const graph recorded(on, [&] {
    try {
      cbank::set(holders[1], copy, on);
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  if (thrown) std::rethrow_exception(thrown);
}

void meet_a_late_file(cudaStream_t on) {
  simulated::file late;
  late.declare<params_cbank_tag>(params, {});
  cbank::lease held(on, params, weights);
  EXPECT_EQ(cbank::get(params.steps, on), 2);
  EXPECT_CUDA(cudaSetDevice(1));
  held.release();
}

void meet_a_file_without_code() {
  simulated::file other("1000");
  other.declare<unbuilt::only_cbank_tag>(unbuilt::only, 0);
  try {
    cbank::set(unbuilt::only, 1);
  } catch (const cbank::error& error) {
    if (error.code() != cbank::errc::no_code) throw;
  }
}

void attach_modules() {
  std::optional<CUlib_st> library(
      std::in_place, simulated::image_from_ptx(variable("_ZN7unbuilt8attachedE", 4).c_str()));
  const auto unload = [&] {
    const simulated::locked gpu;
    for (CUctx_st& context : gpu->contexts) gpu->wait_for(&context);
    library.reset();
  };
  try {
    cbank::attachment link = cbank::attach(unbuilt::attached, &*library);
    cbank::set(unbuilt::attached, 6, cbank::all_devices);
    link.release();
    cbank::attach(unbuilt::attached, reinterpret_cast<CUmodule>(&*library)).release();
  } catch (...) {
    unload();
    throw;
  }
  unload();
  EXPECT_EQ(cbank::get(unbuilt::attached), 6);
}

void write_in_a_green_context() {
  CUcontext primary = simulated::machine::current();
  simulated::machine::current() = simulated::locked()->new_green_context();
  cbank::set(weights[2], 5);
  simulated::machine::current() = primary;
}

void tour() {
  EXPECT_CUDA(cudaSetDevice(0));
  const stream on;
  write_on_streams(on);
  capture_a_deep_copy(on);
  attach_modules();
  write_in_a_green_context();
  meet_a_file_without_code();
  meet_a_late_file(on);
  EXPECT_CUDA(cudaSetDevice(0));
  const view now = seen(on);
  EXPECT_EQ(now.params.steps, 2);
  EXPECT_EQ(now.sum, 11);
}

void reset_devices() {
  for (const int device : {1, 0}) {
    EXPECT_CUDA(cudaSetDevice(device));
    EXPECT_CUDA(cudaDeviceReset());
  }
}

/// On a new thread, which would block on any lock that another has left held.
std::string message_of_tour() {
  std::string message;
  std::thread([&] {
    try {
      tour();
    } catch (const cbank::error& error) {
      message = error.what();
      EXPECT_EQ(error.cuda_status(), CUDA_ERROR_OPERATING_SYSTEM) << message;
    }
  }).join();
  return message;
}

}  // namespace

TEST(faults, name_their_cause_and_leave_the_library_working) {
  ASSERT_EQ(message_of_tour(), "");
  reset_devices();
  simulated::take_calls();
  ASSERT_EQ(message_of_tour(), "");
  const std::map<std::string, int> calls = simulated::take_calls();

  std::set<std::string> untried = simulated::looked_up();
  for (const auto& [name, count] : calls) {
    int reported = 0;
    // Every call at first, then fewer: the long runs are loops.
    for (int nth = 1; nth <= count; nth += 1 + nth / 16) {
      SCOPED_TRACE(name + " " + std::to_string(nth));
      reset_devices();
      simulated::fail_call(name, nth, CUDA_ERROR_OPERATING_SYSTEM);
      const std::string message = message_of_tour();
      simulated::fail_call("", 0, CUDA_SUCCESS);
      // A destructor cannot report, and a late copy reports at its own next use.
      if (!message.empty()) {
        ++reported;
        EXPECT_NE(message.find(name), std::string::npos) << message;
      }
      ASSERT_EQ(message_of_tour(), "");
    }
    EXPECT_GT(reported, 0) << name;
    untried.erase(name);
  }
  // The first five have tests of their own. The last is only the clean-up after another failure.
  EXPECT_EQ(untried, (std::set<std::string>{"cuCtxSynchronize", "cuDeviceGet", "cuEventDestroy",
                                            "cuInit", "cuMemcpyHtoDAsync", "cuUserObjectRelease"}));
}

TEST(faults, at_start_up_say_that_there_is_no_gpu) {
  // It needs a process whose driver is not loaded. An emulator can fork, but not start one anew.
  GTEST_FLAG_SET(death_test_style, simulated::looked_up().empty() ? "fast" : "threadsafe");
  const auto start_twice = [] {
    simulated::fail_call("cuInit", 1, CUDA_ERROR_NO_DEVICE);
    const bool refused = is_refused([] { cbank::set(params.steps, 1); }, cbank::errc::no_device,
                                    "cbank::set(probe::params): no GPU: cuInit failed");
    cbank::set(params.steps, 2);
    std::_Exit(refused && cbank::get(params.steps) == 2 ? 0 : 1);
  };
  EXPECT_EXIT(start_twice(), testing::ExitedWithCode(0), "");
}

TEST(faults, of_a_generous_allocation_fall_back_to_an_exact_one) {
  cbank::release(transition);
  cbank::set(transition, std::vector<double>(100, 1));
  simulated::fail_call("cuMemAlloc", 1, CUDA_ERROR_OUT_OF_MEMORY);
  cbank::set(transition, std::vector<double>(101, 1));
  EXPECT_EQ(seen(nullptr).sum, 101);
}

TEST(faults, of_a_full_device_do_not_stop_release) {
  cbank::set(transition, {1});
  simulated::take_calls();
  simulated::fail_call("cuMemAlloc", 1, CUDA_ERROR_OUT_OF_MEMORY);
  cbank::release(transition);
  EXPECT_EQ(simulated::take_calls()["cuCtxSynchronize"], 1);
  EXPECT_EQ(seen(nullptr).length, 0U);
}

TEST(faults, of_a_driver_that_has_shut_down_do_not_reach_release) {
  cbank::set(transition, {1});
  simulated::fail_call("cuCtxGetCurrent", 1, CUDA_ERROR_DEINITIALIZED);
  EXPECT_NO_THROW(cbank::release(transition));
}

TEST(faults, of_an_old_driver_say_that_there_is_no_gpu) {
  simulated::fail_call("cudaSetDevice", 1, static_cast<CUresult>(cudaErrorInsufficientDriver));
  std::thread([] {
    EXPECT_REFUSED(cbank::set(params.steps, 1), no_device, "driver is older than the CUDA toolkit");
  }).join();
}
