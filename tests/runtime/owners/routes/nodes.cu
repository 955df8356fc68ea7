// Each way to put a kernel or a symbol in a graph, in a bank's scope.

#include "check.cuh"

namespace routes {
namespace {

__constant__ int base;
__constant__ int common;

__global__ void add(int* out, int more) { *out = base + common + more; }

const int values[] = {100, 200, 300, 400};

void set_base(int value) { CUDA(cudaMemcpyToSymbol(base, &value, sizeof value)); }

int base_now() {
  add<<<1, 1>>>(result(), 0);
  return seen();
}

/// A graph of one node.
struct graph {
  graph() { CUDA(cudaGraphCreate(&source, 0)); }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() {
    if (executable != nullptr) CUDA(cudaGraphExecDestroy(executable));
    CUDA(cudaGraphDestroy(source));
  }

  int run() {
    if (executable != nullptr) CUDA(cudaGraphExecDestroy(executable));
    CUDA(cudaGraphInstantiate(&executable, source, 0));
    return run_again();
  }
  int run_again() const {
    CUDA(cudaGraphLaunch(executable, nullptr));
    return seen();
  }

  cudaGraph_t source = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaGraphNode_t node = nullptr;
};

struct adding {
  explicit adding(int added) : more(added) {
    any.type = cudaGraphNodeTypeKernel;
    any.kernel.func = kernel.func;
    any.kernel.gridDim = any.kernel.blockDim = dim3();
    any.kernel.kernelParams = arguments;
  }

  int* out = result();
  int more;
  void* arguments[2] = {&out, &more};
  cudaKernelNodeParams kernel{reinterpret_cast<void*>(add), 1, 1, 0, arguments, nullptr};
  cudaGraphNodeParams any{};
};

void add_any(graph& to, adding& what) {
#if CUDART_VERSION >= 13000
  CUDA(cudaGraphAddNode(&to.node, to.source, nullptr, nullptr, 0, &what.any));
#else
  CUDA(cudaGraphAddNode_v2(&to.node, to.source, nullptr, nullptr, 0, &what.any));
  CHECK(to.run() == 200 + what.more);
  CUDA(cudaGraphDestroyNode(to.node));
  CUDA(cudaGraphAddNode(&to.node, to.source, nullptr, 0, &what.any));
#endif
}

/// Each way to change the node leaves it reading `expected`.
void change_kernel_node(graph& changed, int expected) {
  adding next[] = {adding(1), adding(2), adding(3), adding(4)};
  for (adding& change : next)
    change.kernel.kernelParams = change.any.kernel.kernelParams = change.arguments;
  CUDA(cudaGraphKernelNodeSetParams(changed.node, &next[0].kernel));
  CHECK(changed.run() == expected + 1);
  CUDA(cudaGraphNodeSetParams(changed.node, &next[1].any));
  CHECK(changed.run() == expected + 2);
  CUDA(cudaGraphExecKernelNodeSetParams(changed.executable, changed.node, &next[2].kernel));
  CHECK(changed.run_again() == expected + 3);
  CUDA(cudaGraphExecNodeSetParams(changed.executable, changed.node, &next[3].any));
  CHECK(changed.run_again() == expected + 4);

  cudaKernelNodeParams read{};
  CUDA(cudaGraphKernelNodeGetParams(changed.node, &read));
  CHECK(read.func == next[0].kernel.func && *static_cast<int*>(read.kernelParams[1]) == 2);
}

void kernel_nodes() {
  set_base(100);
  const cbank::bank first(base);
  const cbank::bank second(base);
  graph plain;
  graph built;
  graph general;
  graph captured;
  adding seven(7);
  CUDA(cudaGraphAddKernelNode(&plain.node, plain.source, nullptr, 0, &seven.kernel));
  {
    const cbank::bank::scope in(first);
    set_base(200);
    CUDA(cudaGraphAddKernelNode(&built.node, built.source, nullptr, 0, &seven.kernel));
    add_any(general, seven);

    cudaStream_t stream = nullptr;
    size_t count = 1;
    CUDA(cudaStreamCreate(&stream));
    CUDA(cudaGraphDestroy(captured.source));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    add<<<1, 1, 0, stream>>>(result(), 7);
    CUDA(cudaStreamEndCapture(stream, &captured.source));
    CUDA(cudaGraphGetNodes(captured.source, &captured.node, &count));
    CUDA(cudaStreamDestroy(stream));
  }
  for (graph* in_bank : {&built, &general, &captured}) {
    CHECK(in_bank->run() == 207);
    change_kernel_node(*in_bank, 200);
  }
  change_kernel_node(plain, 100);
  const cbank::bank::scope in(second);
  CHECK(built.run() == 202);
  set_base(300);
  CHECK(cudaGraphLaunch(built.executable, nullptr) != cudaSuccess);
  CHECK(cudaGetLastError() != cudaSuccess);
  change_kernel_node(built, 300);
  change_kernel_node(plain, 300);
}

void copy_nodes() {
  set_base(1);
  const cbank::bank own(base);
  const auto up = cudaMemcpyHostToDevice;
  const auto down = cudaMemcpyDeviceToHost;
  graph writer;
  graph reader;
  {
    const cbank::bank::scope in(own);
    CUDA(cudaGraphAddMemcpyNodeToSymbol(&writer.node, writer.source, nullptr, 0, base, &values[0],
                                        4, 0, up));
    CUDA(cudaGraphAddMemcpyNodeFromSymbol(&reader.node, reader.source, nullptr, 0, result(), base,
                                          4, 0, down));
  }
  writer.run();
  CHECK(reader.run() == 100);
  CUDA(cudaGraphMemcpyNodeSetParamsToSymbol(writer.node, base, &values[1], 4, 0, up));
  CUDA(cudaGraphMemcpyNodeSetParamsFromSymbol(reader.node, result(), base, 4, 0, down));
  writer.run();
  CHECK(reader.run() == 200);
  CUDA(cudaGraphExecMemcpyNodeSetParamsToSymbol(writer.executable, writer.node, base, &values[2], 4,
                                                0, up));
  CUDA(cudaGraphExecMemcpyNodeSetParamsFromSymbol(reader.executable, reader.node, result(), base, 4,
                                                  0, down));
  writer.run_again();
  CHECK(reader.run_again() == 300 && base_now() == 1);

  CUDA(cudaGraphMemcpyNodeSetParamsToSymbol(writer.node, common, values, 4, 0, up));
  writer.run();
  const cbank::bank::scope in(own);
  CHECK(base_now() == 400);
}

}  // namespace

void nodes() {
  kernel_nodes();
  copy_nodes();
}

}  // namespace routes
