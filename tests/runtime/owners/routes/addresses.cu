// Each way to write or read a variable through an address that another owner has taken.

#include <cuda.h>

#include <cstring>
#include <functional>

#include "check.cuh"

namespace routes {
namespace {

__constant__ int grid[4];

__global__ void weigh(int* out) { *out = grid[0] + 2 * grid[1] + 3 * grid[2] + 4 * grid[3]; }

const int ones[] = {1, 1, 1, 1};
constexpr size_t word = sizeof(int);
constexpr cudaMemcpyKind any = cudaMemcpyDefault;

int weight() {
  weigh<<<1, 1>>>(result());
  return seen();
}

void fill(int value) {
  const int all[] = {value, value, value, value};
  CUDA(cudaMemcpyToSymbol(grid, all, sizeof all));
}

/// In a bank that has zeros, `write` must give this weight, and change nothing outside.
#define WRITES(expected, ...) \
  CHECK(weight_after([&] { return static_cast<int>(__VA_ARGS__); }) == (expected))

int weight_after(const std::function<int()>& write) {
  int inside = 0;
  {
    const cbank::bank own(grid);
    const cbank::bank::scope in(own);
    fill(0);
    CHECK(write() == 0);
    inside = weight();
  }
  CHECK(weight() == 1000);
  return inside;
}

/// In a bank that has sevens, `read` must leave one in the result.
#define READS(...) CHECK(result_after([&] { return static_cast<int>(__VA_ARGS__); }) == 7)

int result_after(const std::function<int()>& read) {
  const cbank::bank own(grid);
  const cbank::bank::scope in(own);
  fill(7);
  CHECK(read() == 0);
  return seen();
}

/// Two rows of one number, with one between them.
template <class Parameters>
Parameters column(void* to, const void* from) {
  Parameters how{};
  how.srcPtr = {const_cast<void*>(from), word, word, 2};
  how.dstPtr = {to, 2 * word, 2 * word, 2};
  how.dstPos = {word, 0, 0};
  how.extent = {word, 2, 1};
  return how;
}

void runtime_copies(int* kept, int* on_device) {
  WRITES(2, cudaMemcpy(kept + 1, ones, word, any));
  WRITES(5, cudaMemcpyAsync(kept + 1, ones, 2 * word, any));
  WRITES(3, cudaMemcpyPeer(kept + 2, 0, on_device, 0, word));
  WRITES(4, cudaMemcpyPeerAsync(kept + 3, 0, on_device, 0, word));
  WRITES(4, cudaMemcpy2D(kept, 2 * word, ones, word, word, 2, any));
  WRITES(6, cudaMemcpy2DAsync(kept + 1, 2 * word, ones, word, word, 2, any));
  auto volume = column<cudaMemcpy3DParms>(kept, ones);
  volume.kind = any;
  WRITES(6, cudaMemcpy3D(&volume));
  WRITES(6, cudaMemcpy3DAsync(&volume));
  const auto peers = column<cudaMemcpy3DPeerParms>(kept, on_device);
  WRITES(6, cudaMemcpy3DPeer(&peers));
  WRITES(6, cudaMemcpy3DPeerAsync(&peers));

  WRITES(2, cudaMemset(kept + 1, 1, 1));
  WRITES(3, cudaMemsetAsync(kept + 2, 1, 1));
  WRITES(4, cudaMemset2D(kept, 2 * word, 1, 1, 2));
  WRITES(6, cudaMemset2DAsync(kept + 1, 2 * word, 1, 1, 2));
  WRITES(3, cudaMemset3D({kept, word, word, 2}, 1, {1, 2, 1}));
  WRITES(10, cudaMemset3DAsync({kept, word, word, 2}, 1, {1, 2, 2}));

  READS(cudaMemcpy(result(), kept + 1, word, any));
  READS(cudaMemcpyAsync(result(), kept, word, any));
  READS(cudaMemcpy2D(result(), word, kept + 2, word, word, 1, any));
}

void arrays(int* kept) {
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  CUDA(cudaMallocArray(&array, &format, 2, 1));
  CUDA(cudaMemcpy2DToArray(array, 0, 0, ones, 2 * word, 2 * word, 1, any));
  WRITES(3, cudaMemcpy2DFromArray(kept, 2 * word, array, 0, 0, 2 * word, 1, any));
  WRITES(7, cudaMemcpy2DFromArrayAsync(kept + 2, 2 * word, array, 0, 0, 2 * word, 1, any));
  READS(cudaMemcpy2DToArrayAsync(array, 0, 0, kept, word, word, 1, any) != cudaSuccess ||
        cudaMemcpy2DFromArray(result(), word, array, 0, 0, word, 1, any) != cudaSuccess);
  CUDA(cudaFreeArray(array));
}

void batches(int* kept, int* on_device) {
#if CUDART_VERSION >= 13000
  cudaStream_t stream = nullptr;
  CUDA(cudaStreamCreate(&stream));
  void* const to[] = {kept, kept + 3};
  const void* const from[] = {ones, on_device};
  const size_t bytes[] = {word, word};
  cudaMemcpyAttributes how{};
  how.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  size_t first = 0;
  WRITES(5, cudaMemcpyBatchAsync(to, from, bytes, 2, &how, &first, 1, stream));

  cudaMemcpy3DBatchOp volume{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  volume.src.type = volume.dst.type = cudaMemcpyOperandTypePointer;
  volume.src.op.ptr.ptr = on_device;
  volume.dst.op.ptr.ptr = kept;
  CHECK(cudaMemcpy3DBatchAsync(1, &volume, 0, stream) != cudaSuccess);
  CHECK(cudaGetLastError() != cudaSuccess &&
        std::strstr(cbank::last_error(), "Use cudaMemcpyAsync"));
  CUDA(cudaStreamDestroy(stream));
#else
  static_cast<void>(kept), static_cast<void>(on_device);
#endif
}

/// Runs a graph of the node that `add(node, graph)` makes.
template <class Add>
int as_graph(Add add) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaGraphNode_t node = nullptr;
  CUDA(cudaGraphCreate(&graph, 0));
  const cudaError_t status = add(&node, graph);
  CUDA(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  CUDA(cudaGraphLaunch(executable, nullptr));
  CUDA(cudaGraphExecDestroy(executable));
  CUDA(cudaGraphDestroy(graph));
  return status;
}

void copy_nodes(int* kept, int* on_device) {
  using node = cudaGraphNode_t*;
  auto volume = column<cudaMemcpy3DParms>(kept, on_device);
  volume.kind = any;
  const cudaMemsetParams fill{kept + 1, 0, 1, word, 2, 1};
  cudaGraphNodeParams general{};
  general.type = cudaGraphNodeTypeMemcpy;
  general.memcpy.copyParams = volume;
  const auto flat = [&](node out, cudaGraph_t in) {
    return cudaGraphAddMemcpyNode1D(out, in, nullptr, 0, kept + 2, on_device, word, any);
  };
  const auto rows = [&](node out, cudaGraph_t in) {
    return cudaGraphAddMemcpyNode(out, in, nullptr, 0, &volume);
  };
  const auto set = [&](node out, cudaGraph_t in) {
    return cudaGraphAddMemsetNode(out, in, nullptr, 0, &fill);
  };
  const auto changed = [&](node out, cudaGraph_t in) {
    CUDA(flat(out, in));
    return cudaGraphNodeSetParams(*out, &general);
  };
  WRITES(3, as_graph(flat));
  WRITES(6, as_graph(rows));
  WRITES(5, as_graph(set));
  WRITES(6, as_graph(changed));
}

void driver_calls(int* kept, int* on_device) {
#if defined(WITH_DRIVER)
  const auto at = [](int* address) { return reinterpret_cast<CUdeviceptr>(address); };
  WRITES(2, cuMemcpyHtoD(at(kept + 1), ones, word));
  WRITES(3, cuMemcpyHtoDAsync(at(kept + 2), ones, word, nullptr));
  WRITES(4, cuMemcpyDtoD(at(kept + 3), at(on_device), word));
  WRITES(1, cuMemcpyAsync(at(kept), at(on_device), word, nullptr));
  WRITES(2, cuMemsetD8(at(kept + 1), 1, 1));
  WRITES(3, cuMemsetD16Async(at(kept + 2), 1, 1, nullptr));
  WRITES(10, cuMemsetD32(at(kept), 1, 4));
  READS(cuMemcpyDtoH(result(), at(kept), word));
  READS(cuMemcpyDtoHAsync(result(), at(kept), word, nullptr));

  // A handle from outside every scope follows the scope too.
  cudaFunction_t function = nullptr;
  CUDA(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(weigh)));
  const cbank::bank own(grid);
  const cbank::bank::scope in(own);
  fill(2);
  int* out = result();
  void* arguments[] = {static_cast<void*>(&out)};
  CHECK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr) == 0 &&
        seen() == 20);
  CHECK(cuLaunchCooperativeKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments) == 0 &&
        seen() == 20);
  const CUlaunchConfig how{1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, 0};
  CHECK(cuLaunchKernelEx(&how, function, arguments, nullptr) == 0 && seen() == 20);
#else
  static_cast<void>(kept), static_cast<void>(on_device);
#endif
}

}  // namespace

void addresses() {
  int* on_device = nullptr;
  CUDA(cudaMalloc(&on_device, sizeof ones));
  CUDA(cudaMemcpy(on_device, ones, sizeof ones, any));
  fill(100);
  const cbank::bank taker(grid);
  void* kept = nullptr;
  {
    const cbank::bank::scope in(taker);
    CUDA(cudaGetSymbolAddress(&kept, grid));
  }
  for (const auto each : {runtime_copies, batches, copy_nodes, driver_calls})
    each(static_cast<int*>(kept), on_device);
  arrays(static_cast<int*>(kept));
  const cbank::bank::scope in(taker);
  CHECK(weight() == 1000);
}

}  // namespace routes
