// What only the simulator can show: a second device, and what the driver holds.

#include <thread>

#include "banks/fixture.hpp"
#include "banks/simulated/registered.hpp"
#include "simulated/file.hpp"

using namespace subject;
using cbank::bank;

namespace {

using machine = fixture;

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
  const bank later(first().gain);
  EXPECT_CUDA(cudaSetDevice(1));
  EXPECT_CUDA(cudaFuncSetAttribute(first().look, which, 5));
  EXPECT_CUDA(cudaSetDevice(0));
  for (const bank* one : {&earlier, &later}) {
    EXPECT_EQ(function_in(*one)->attributes[which], 70'000);
    EXPECT_EQ(function_in(*one)->cache_preference, cudaFuncCachePreferL1);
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

TEST_F(machine, refuses_a_module_with_a_managed_variable) {
  static auto* const file = new simulated::file();
  static const void* const limit = file->declare_plain(0);
  static auto* const module = new simulated::registered({{{limit, "limit"}}, {}});
  __cudaRegisterManagedVar(module->handle, &module, nullptr, "hits", 0, sizeof(int), 0, 0);
  EXPECT_REFUSED(bank{limit}, bank, "split __managed__ variables from the host's: hits.");
  EXPECT_REFUSED(bank(limit, cbank::matching("hits")), bank, "__managed__");
}

TEST_F(machine, makes_no_call_of_its_own_for_a_launch_outside_a_scope) {
  const bank own(first().gain);
  const probe::pinned<reading> out;
  simulated::take_calls();
  EXPECT_CUDA(launch_look(first(), out.get(), nullptr));
  EXPECT_EQ(simulated::take_calls(), (std::map<std::string, int>{{"cudaLaunchKernel", 1}}));
}
