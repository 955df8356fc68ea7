#include "common/cuda.hpp"
#include "launchers.hpp"
#include "support/nanoseconds.cuh"

namespace bench {
namespace {

__constant__ value current;
__constant__ value another;

__device__ void work(const value& read, job what) {
  for (const auto start = nanoseconds();
       what.nanoseconds != 0 && nanoseconds() - start < what.nanoseconds;) {
  }
  if (threadIdx.x != 0 || blockIdx.x != 0) return;
  if (read.words[0] != what.expected || read.words[255] != what.expected) *what.wrong = 1;
}

__global__ void constant_kernel(job what) { work(current, what); }
__global__ void parameter_kernel(const __grid_constant__ value read, job what) { work(read, what); }

template <value& Symbol>
void upload(const value& next, cudaStream_t on) {
  cudaMemcpyToSymbolAsync(Symbol, &next, sizeof next, 0, cudaMemcpyHostToDevice, on);
}

void launch(job what, cudaStream_t on) {
  constant_kernel<<<what.blocks, what.threads, 0, on>>>(what);
}

graph make_graph(job what, cudaStream_t on) {
  cudaGraph_t source = nullptr;
  cudaGraphExec_t executable = nullptr;
  example::check(cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal));
  launch(what, on);
  example::check(cudaStreamEndCapture(on, &source));
  example::check(cudaGraphInstantiate(&executable, source, 0));
  example::check(cudaGraphDestroy(source));
  return {executable, cudaGraphExecDestroy};
}

void launch_graph(const graph& made, cudaStream_t on) {
  example::check(cudaGraphLaunch(made.get(), on));
}

void under_lease(const value& next, job what, cudaStream_t on) {
  const cbank::lease held(on, current);
  upload<current>(next, on);
  launch(what, on);
}

void by_parameter(const value& next, job what, cudaStream_t on) {
  parameter_kernel<<<what.blocks, what.threads, 0, on>>>(next, what);
}

#if defined(WITH_ISOLATION)
CBANK_ISOLATE("*::current");
#endif

#if defined(WITH_BANKS)
cbank::bank make_bank() { return cbank::bank(current); }
#else
constexpr cbank::bank (*make_bank)() = nullptr;
#endif

}  // namespace

const launchers& LAUNCHERS() {
  static const launchers all{upload<current>, upload<another>, launch,       make_graph,
                             launch_graph,    under_lease,     by_parameter, make_bank};
  return all;
}

}  // namespace bench
