// Fails every CUDA call of a tour through banks, one at a time.

#include <optional>
#include <thread>

#include "banks/fixture.hpp"
#include "simulated/image.hpp"

using namespace subject;
using cbank::bank;

namespace {

/// A failure of cudart's own call has no message of cbank's.
void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  EXPECT_NE(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(status, cudaErrorOperatingSystem) << cbank::last_error();
  throw std::runtime_error(cbank::last_error());
}

reading checked_look(cudaStream_t on) {
  const probe::pinned<reading> out;
  require(launch_look(first(), out.get(), on));
  require(cudaStreamSynchronize(on));
  return out[0];
}

void change_nodes(const bank& own) {
  CUgraphNode_st kernel;
  CUgraphNode_st copy;
  cudaKernelNodeParams parameters{const_cast<void*>(first().look), 1, 1, 0, nullptr, nullptr};
  const auto change = [&] {
    require(cudaGraphKernelNodeSetParams(&kernel, &parameters));
    require(cudaGraphExecKernelNodeSetParams(reinterpret_cast<cudaGraphExec_t>(&kernel), &kernel,
                                             &parameters));
    require(cudaGraphMemcpyNodeSetParamsToSymbol(&copy, first().gain, &copy, sizeof(int), 0,
                                                 cudaMemcpyDefault));
  };
  {
    const bank::scope in(own);
    change();
  }
  const void* const in_the_bank = copy.destination;
  change();
  EXPECT_FALSE(kernel.function->library->is_original);
  EXPECT_EQ(copy.destination, in_the_bank);
  require(cudaGraphKernelNodeGetParams(&kernel, &parameters));
  EXPECT_EQ(parameters.func, first().look);
}

void capture_a_shared_upload(cudaStream_t on) {
  static const int value = 4;
  cudaError_t status = cudaSuccess;
  const probe::graph recorded(on, [&] { status = upload(first().bias, &value, on); });
  require(status);
}

void tour() {
  const probe::stream on;
  require(upload(first().gain, 3));
  require(upload(first().bias, 4));
  cbank::set(pitch, 5);
  require(cudaFuncSetAttribute(first().look, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
  require(cudaFuncSetCacheConfig(first().look, cudaFuncCachePreferL1));
  const bank own(first().gain, tone);
  {
    const bank::scope in(own);
    const int values[] = {30, 40};
    require(upload(first().gain, &values[0], on));
    require(upload(first().bias, &values[1], on));
    cbank::set(tone, 60, on);
    const reading now = checked_look(on);
    EXPECT_EQ(now.gain + now.bias + now.tone + now.pitch, 135);
  }
  require(upload(first().bias, 4));
  capture_a_shared_upload(on);
  change_nodes(own);
  const reading now = checked_look(on);
  EXPECT_EQ(now.gain + now.bias + now.tone + now.pitch, 12);
}

/// On a new thread, which would block on any lock that another has left held.
std::optional<std::string> failure_of_tour() {
  std::optional<std::string> message;
  std::thread([&] {
    try {
      tour();
    } catch (const std::exception& error) {
      message = error.what();
    }
  }).join();
  return message;
}

}  // namespace

TEST(faults, name_their_cause_and_leave_banks_working) {
  const auto from_a_reset = [] {
    EXPECT_CUDA(cudaDeviceReset());
    simulated::take_calls();
    return failure_of_tour();
  };
  ASSERT_EQ(from_a_reset(), std::nullopt);
  ASSERT_EQ(from_a_reset(), std::nullopt);
  const std::map<std::string, int> calls = simulated::take_calls();
  setenv("CBANK_QUIET", "1", 1);

  for (const auto& [name, count] : calls) {
    int reported = 0;
    for (int nth = 1; nth <= count; ++nth) {
      SCOPED_TRACE(name + " " + std::to_string(nth));
      const std::size_t loads = simulated::extra_loads().size();
      simulated::fail_call(name, nth, CUDA_ERROR_OPERATING_SYSTEM);
      const std::optional<std::string> message = from_a_reset();
      simulated::fail_call("", 0, CUDA_SUCCESS);
      if (message) ++reported;
      if (message && !(message->empty() && name.starts_with("cuda"))) {
        EXPECT_NE(message->find(name), std::string::npos) << *message;
      }
      ASSERT_EQ(failure_of_tour(), std::nullopt);
      EXPECT_EQ(simulated::extra_loads().size(), loads + (name == "cuLibraryUnload" ? 1 : 0));
    }
    // A destructor cannot report.
    EXPECT_EQ(reported > 0, name != "cuLibraryUnload") << name;
  }
  unsetenv("CBANK_QUIET");
  for (const std::string& name : simulated::looked_up(true))
    EXPECT_TRUE(calls.contains(name)) << name;
}
