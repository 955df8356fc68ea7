#include "device/module.hpp"
#include "simulated/file.hpp"
#include "simulated/machine.hpp"

using namespace probe;

namespace {

class devices : public testing::Test {
 protected:
  void TearDown() override { EXPECT_CUDA(cudaSetDevice(0)); }

  static view seen_on(int device) {
    EXPECT_CUDA(cudaSetDevice(device));
    return seen(nullptr);
  }
};

}  // namespace

namespace foreign {
CBANK_CONSTANT(int, only);
}
CBANK_CONSTANT(int, in_a_library);
CBANK_CONSTANT(int, in_a_module);

TEST_F(devices, are_written_only_when_named) {
  cbank::batch(cbank::all_devices).set(params.steps, 1).set(transition, {1}).commit();
  EXPECT_CUDA(cudaSetDevice(1));
  cbank::set(params.steps, 2);
  cbank::set(transition, {2, 2});
  EXPECT_EQ(seen_on(0).params.steps, 1);
  EXPECT_EQ(seen_on(0).sum, 1);
  EXPECT_EQ(seen_on(1).params.steps, 2);
  EXPECT_EQ(seen_on(1).sum, 4);
}

TEST_F(devices, stay_current_through_all_devices) {
  for (const int device : {0, 1}) {
    EXPECT_CUDA(cudaSetDevice(device));
    cbank::set(params.steps, 3, cbank::all_devices);
    int current = -1;
    EXPECT_CUDA(cudaGetDevice(&current));
    EXPECT_EQ(current, device);
  }
}

TEST_F(devices, are_all_checked_before_any_is_written) {
  cbank::set(transition, {1, 1}, cbank::all_devices);
  EXPECT_CUDA(cudaSetDevice(1));
  cbank::set(transition, {1});
  EXPECT_REFUSED(cbank::set(cbank::slice(transition, 1, 1), {9}, cbank::all_devices), out_of_range,
                 "on device 1");
  EXPECT_EQ(seen_on(0).sum, 2);
}

TEST_F(devices, survive_the_reset_of_another) {
  cbank::set(transition, {1, 2}, cbank::all_devices);
  const view before = seen_on(1);
  EXPECT_CUDA(cudaSetDevice(0));
  EXPECT_CUDA(cudaDeviceReset());
  cbank::set(transition, {7});
  EXPECT_CUDA(cudaSetDevice(1));
  cbank::set(cbank::slice(transition, 1, 1), {5});
  EXPECT_EQ(seen_on(1).sum, 6);
  EXPECT_EQ(seen_on(1).storage, before.storage);
}

TEST_F(devices, do_not_share_streams_leases_or_deep_copies) {
  const stream first;
  const float value = 1;
  const auto copy = cbank::deep_copy(holder{&value}, first);
  cbank::lease held(first, params);
  EXPECT_CUDA(cudaSetDevice(1));
  EXPECT_REFUSED(cbank::set(params.steps, 1, first), invalid_argument, "another device");
  EXPECT_REFUSED(cbank::set(holders[0], copy), bad_pointer, "another device");
  cbank::set(params.steps, 8);
  held.release();
  EXPECT_EQ(cbank::get(params.steps), 8) << "device 1 is still current";
}

TEST(files_without_code, are_skipped_unless_all_are) {
  simulated::file other("1000,1200");
  other.declare<params_cbank_tag>(params, {});
  other.declare<foreign::only_cbank_tag>(foreign::only, 0);
  cbank::preload();
  cbank::set(params.steps, 4);
  EXPECT_EQ(seen(nullptr).params.steps, 4);
  EXPECT_REFUSED(cbank::set(foreign::only, 1), no_code,
                 "cbank::set(foreign::only): this program has no code for the GPU (sm_90); it was "
                 "built for sm_100, sm_120");
}

TEST_F(devices, do_not_share_a_stream_under_capture) {
  const stream first;
  const graph recorded(first, [&] {
    EXPECT_CUDA(cudaSetDevice(1));
    EXPECT_REFUSED(cbank::set(params.steps, 1, first), invalid_argument, "another device");
    EXPECT_CUDA(cudaSetDevice(0));
  });
}

TEST_F(devices, share_their_tables_with_their_green_contexts) {
  cbank::set(transition, {1, 1}, cbank::all_devices);
  simulated::machine::current() = simulated::locked()->new_green_context();
  const stream green;
  cbank::set(transition, {2, 2, 2}, green);
  green.wait();
  EXPECT_CUDA(cudaSetDevice(0));
  cbank::set(cbank::slice(transition, 2, 1), {4}, green);
  EXPECT_EQ(seen(green).sum, 8);
  cbank::set(transition, {3, 3});
  EXPECT_EQ(seen(nullptr).sum, 6);
  EXPECT_CUDA(cudaSetDevice(1));
  EXPECT_REFUSED(cbank::set(params.steps, 1, green), invalid_argument, "another device");
}

TEST_F(devices, each_keep_their_value_in_an_attached_library) {
  const loaded<CUlibrary> first(variable("in_a_library", 4));
  const loaded<CUlibrary> second(variable("in_a_library", 4));
  cbank::attachment link = cbank::attach(in_a_library, first);
  cbank::set(in_a_library, 1);
  EXPECT_CUDA(cudaSetDevice(1));
  cbank::set(in_a_library, 2);
  EXPECT_EQ(first.read<int>("in_a_library"), 2);
  link.release();
  link = cbank::attach(in_a_library, second);
  for (const int device : {0, 1}) {
    EXPECT_CUDA(cudaSetDevice(device));
    EXPECT_EQ(second.read<int>("in_a_library"), device + 1);
  }
}

TEST_F(devices, do_not_share_an_attached_module) {
  const loaded<CUmodule> module(variable("in_a_module", 4));
  EXPECT_CUDA(cudaSetDevice(1));
  EXPECT_REFUSED(cbank::attach(in_a_module, module).release(), invalid_argument,
                 "the module belongs to another device");
  EXPECT_CUDA(cudaSetDevice(0));
  const auto link = cbank::attach(in_a_module, module);
  EXPECT_CUDA(cudaSetDevice(1));
  EXPECT_REFUSED(cbank::set(in_a_module, 1), no_code, "its modules belong to another device");
}
