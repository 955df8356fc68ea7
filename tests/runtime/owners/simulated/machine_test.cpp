// What only the simulator can show: a second device, and what the driver holds.

#include <algorithm>
#include <bit>
#include <thread>

#include "owners/fixture.hpp"
#include "owners/simulated/registered.hpp"
#include "simulated/file.hpp"

using namespace subject;
using cbank::bank;

namespace {

class machine : public fixture {
 protected:
  void SetUp() override {
    fixture::SetUp();
    see(bank(unit_of<kind::counting>().first), plain);  // That frees the loads of ended contexts.
    loads_before = simulated::extra_loads().size();
  }

  std::size_t loads_before = 0;
};

CUfunction function_in(const bank& own) {
  const bank::scope in(own);
  CUfunction function = nullptr;
  EXPECT_CUDA(cudaGetFuncBySymbol(&function, first().look));
  return function;
}

}  // namespace

TEST_F(machine, refuses_a_bank_on_the_wrong_device) {
  const bank own(first().gain, tone);
  {
    const bank::scope in(own);
    EXPECT_REFUSED(cbank::set(tone, 5, cbank::all_devices), bank, "on device 1");
    EXPECT_CUDA(cudaSetDevice(1));
    const probe::stream foreign;
    EXPECT_TRUE(fails_with(launch_look(first(), nullptr, nullptr),
                           "cbank::bank(look): in cudaLaunchKernel, the bank was made on device 0, "
                           "and device 1 is current"));
    EXPECT_TRUE(fails_with(upload(first().gain, 5), "made on device 0"));
    EXPECT_CUDA(cudaSetDevice(0));
    EXPECT_TRUE(fails_with(launch_look(first(), nullptr, foreign), "stream belongs to another"));
    EXPECT_EQ(look().gain + look().tone, 1);
  }
  EXPECT_CUDA(cudaSetDevice(1));
  EXPECT_REFUSED(const bank::scope in(own), bank, "made on device 0");
  EXPECT_CUDA(cudaSetDevice(0));
}

TEST_F(machine, keeps_each_devices_banks_apart) {
  const bank here(first().gain);
  EXPECT_CUDA(cudaSetDevice(1));
  const bank there(first().gain);
  EXPECT_CUDA(upload(first().bias, 30));
  cbank::set(pitch, 4);
  EXPECT_EQ(look(there).bias + look(there).pitch, 34);
  EXPECT_CUDA(cudaDeviceReset());
  EXPECT_CUDA(cudaSetDevice(0));
  EXPECT_EQ(look(here).bias + look(here).pitch, 2);
}

TEST_F(machine, gives_attributes_to_earlier_and_later_loads) {
  const auto which = cudaFuncAttributeMaxDynamicSharedMemorySize;
  const bank earlier(first().gain);
  EXPECT_CUDA(cudaFuncSetAttribute(first().look, which, 70'000));
  EXPECT_CUDA(cudaFuncSetCacheConfig(first().look, cudaFuncCachePreferL1));
  // Its number is one more in the driver.
  const auto mode = std::bit_cast<cudaFuncAttribute>(simulated::shared_memory_mode - 1);
  EXPECT_CUDA(cudaFuncSetAttribute(first().look, mode, 2));
  const bank later(first().gain);
  EXPECT_CUDA(cudaSetDevice(1));
  EXPECT_CUDA(cudaFuncSetAttribute(first().look, which, 5));
  EXPECT_CUDA(cudaSetDevice(0));
  for (const bank* tested : {&earlier, &later}) {
    EXPECT_EQ(function_in(*tested)->attributes[which], 70'000);
    EXPECT_EQ(function_in(*tested)->attributes[simulated::shared_memory_mode], 2);
    EXPECT_EQ(function_in(*tested)->cache_preference, cudaFuncCachePreferL1);
  }
}

TEST_F(machine, reuses_a_load_whose_handle_the_program_has) {
  cudaKernel_t kept = nullptr;
  const auto lend = [&](const void* named) {
    const bank brief(named);
    const bank::scope in(brief);
    EXPECT_EQ(look(second()).gain + look(second()).bias, 3);
    EXPECT_CUDA(upload(named, 99));
    EXPECT_CUDA(cudaGetKernel(&kept, second().look));
  };
  lend(second().gain);
  const std::size_t loads = simulated::extra_loads().size();
  for (int i = 0; i < 10; ++i) lend(i % 2 == 0 ? second().bias : second().gain);
  EXPECT_EQ(simulated::extra_loads().size(), loads);
  EXPECT_EQ(look({nullptr, nullptr, kept, nullptr}).gain, 1);
}

TEST_F(machine, takes_turns_on_a_module_with_a_managed_variable) {
  static auto* const file = new simulated::file();
  static const void* const limit = file->declare_plain(0);
  static auto* const module = new simulated::registered({{{limit, "limit"}}, {}});
  __cudaRegisterManagedVar(module->handle, &module, nullptr, "hits", 0, sizeof(int), 0, 0);
  const bank own(limit);
  EXPECT_EQ(simulated::extra_loads().size(), loads_before);
  EXPECT_REFUSED(bank(limit, cbank::matching("hits")), bank, "hits is __managed__");
}

TEST_F(machine, makes_no_copy_for_a_launch_in_a_module_without_owners) {
  const bank own(first().gain);
  const probe::stream on;
  const probe::pinned<sight> out;
  simulated::take_calls();
  EXPECT_CUDA(launch_look(unit_of<kind::pointing>(), out.get(), on));
  const std::map<std::string, int> calls = simulated::take_calls();
  EXPECT_EQ(calls.at("cudaLaunchKernel"), 1);
  EXPECT_FALSE(calls.contains("cuMemcpyAsync"));
}

TEST_F(machine, makes_the_same_calls_for_a_shared_upload_beside_any_number_of_banks) {
  const probe::stream on;
  const auto calls_beside = [&](std::size_t count) {
    std::vector<bank> all(count);
    for (bank& next : all) see(next = bank(plain.first), plain);
    for (const bank& next : all)
      const probe::graph ended(
          on, [&] { inside(next, [&] { EXPECT_CUDA(launch_look(plain, nullptr, on)); }); });
    const int value = 1;
    EXPECT_CUDA(upload(plain.common, &value, on));
    simulated::take_calls();
    EXPECT_CUDA(upload(plain.common, &value, on));
    return simulated::take_calls();
  };
  EXPECT_EQ(calls_beside(1), calls_beside(100));
}

TEST_F(machine, bounds_isolations_loads_and_uses_them_again) {
  const unit& isolated = unit_of<kind::isolated>();
  const probe::pinned<sight> out(100);
  const auto launch_on_new_stream = [&](int i) {
    const probe::stream on;
    EXPECT_CUDA(upload(isolated.first, &i, on));
    EXPECT_CUDA(launch_look(isolated, &out[i], on));
  };
  for (int i = 0; i < 100; ++i)
    on_new_thread([&] { launch_on_new_stream(i), cudaDeviceSynchronize(); });
  EXPECT_EQ(simulated::extra_loads().size(), loads_before);
  for (int i = 0; i < 100; ++i) launch_on_new_stream(i);
  EXPECT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(simulated::extra_loads().size(), loads_before + 31);
  for (int i = 0; i < 100; ++i) EXPECT_EQ(out[i].first[0], i);
}

TEST_F(machine, makes_the_programs_own_upload_where_the_drivers_fails) {
  const unit& isolated = unit_of<kind::isolated>();
  const probe::stream on;
  const probe::pinned<sight> out(3);
  simulated::take_calls();
  simulated::fail_call("cuMemcpyHtoDAsync", 1, CUDA_ERROR_OPERATING_SYSTEM);
  for (int i = 0; i < 3; ++i) {
    const int value = i + 1;
    EXPECT_CUDA(upload(isolated.first, &value, on));
    EXPECT_CUDA(launch_look(isolated, &out[i], on));
  }
  on.wait();
  for (int i = 0; i < 3; ++i) EXPECT_EQ(out[i].first[0], i + 1);
  EXPECT_EQ(simulated::take_calls()["cuMemcpyHtoDAsync"], 2);
}

TEST_F(machine, takes_turns_where_it_has_no_memory_for_a_load) {
  const unit& isolated = unit_of<kind::isolated>();
  const std::array<probe::stream, 3> streams;
  const probe::pinned<sight> out(3);
  simulated::fail_call("cuLibraryLoadData", 1, CUDA_ERROR_OUT_OF_MEMORY);
  for (int i = 0; i < 3; ++i) {
    EXPECT_CUDA(upload(isolated.first, &i, streams[i]));
    EXPECT_CUDA(launch_look(isolated, &out[i], streams[i]));
  }
  EXPECT_CUDA(cudaDeviceSynchronize());
  for (int i = 0; i < 3; ++i) EXPECT_EQ(out[i].first[0], i);
  EXPECT_EQ(simulated::extra_loads().size(), loads_before);
}

TEST_F(machine, isolates_on_each_device_and_follows_an_address_across_them) {
  const unit& isolated = unit_of<kind::isolated>();
  put(isolated.first, 1);
  int* const on_the_first = address_of(isolated.first);
  EXPECT_CUDA(cudaSetDevice(1));
  put(isolated.first, 2);
  on_new_thread([&] { cudaSetDevice(1), put(isolated.first, 3); });
  EXPECT_EQ(see(isolated).first[0], 2);
  int back = 0;
  on_new_thread([&] { put(isolated.first, 4); });
  EXPECT_CUDA(cudaMemcpy(&back, on_the_first, sizeof back, cudaMemcpyDeviceToHost));
  EXPECT_EQ(back, 1);
  EXPECT_CUDA(cudaDeviceReset());
}

TEST_F(machine, lets_banks_of_two_devices_nest) {
  const bank here(plain.first);
  const bank::scope outer(here);
  EXPECT_CUDA(cudaSetDevice(1));
  {
    const bank there(plain.first);
    put(there, plain.first, 2);
    EXPECT_EQ(see(there, plain).first[0], 2);
  }
  EXPECT_CUDA(cudaDeviceReset());
  EXPECT_CUDA(cudaSetDevice(0));
  EXPECT_EQ(see(plain).first[0], 0);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" cudaError_t __cudaLaunchKernel(const void*, dim3, dim3, void**, size_t, cudaStream_t);

TEST_F(machine, routes_a_call_once_though_cudart_passes_it_to_another) {
  const unit& in_turns = unit_of<kind::hiding>();
  const bank own(in_turns.first);
  put(own, in_turns.first, 7);
  put(in_turns.first, 3);
  const probe::pinned<sight> out;
  sight* to = out.get();
  const void* none = nullptr;
  int delay = 0;
  void* arguments[] = {static_cast<void*>(&to), static_cast<void*>(&none), &delay};
  const bank::scope in(own);
  EXPECT_CUDA(__cudaLaunchKernel(in_turns.look, 1, 1, arguments, 0, nullptr));
  EXPECT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(out[0].first[0], 7);
}

// Otherwise `cbank run` would see a kernel read what nobody has written.
TEST_F(machine, copies_an_upload_that_equals_the_initial_value) {
  const bank writer(plain.first);
  const bank reader(plain.first);
  put(writer, plain.first, 0);
  simulated::take_calls();
  EXPECT_EQ(see(reader, plain).first[0], 0);
  EXPECT_TRUE(std::ranges::any_of(simulated::take_calls(), [](const auto& call) {
    return call.first.starts_with("cuMemcpy");
  }));
}
