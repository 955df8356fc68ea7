// The earlier versions of driver calls, which programs built with an earlier CUDA still make.
// Driver 580 refuses the first versions of the stream memory operations.
#include "driver_objects.cuh"
#include "trials.cuh"

namespace {

/// Calls a function as it was in a version of CUDA. The arguments must have its parameters' types.
template <class... Arguments>
CUresult as_of(int version, const char* name, Arguments... arguments) {
  void* found = nullptr;
  OK(cuGetProcAddress(name, &found, version, CU_GET_PROC_ADDRESS_DEFAULT, nullptr));
  OK(found == nullptr);
  return reinterpret_cast<CUresult (*)(Arguments...)>(found)(arguments...);
}

constexpr std::size_t zero = 0;
constexpr std::size_t batch_size = 1;

}  // namespace

__global__ void idle(int*) {}

SUBJECT(batch);
SUBJECT(batch_3d);

void batches(bench& t) {
  std::size_t failed = 0;
  try_write(t, batch_subject, t.b, [&](auto& c) {
    CUdeviceptr to = at(c);
    CUdeviceptr from = at(t.pinned);
    std::size_t size = subject_bytes;
    CUmemcpyAttributes attributes{CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    std::size_t first = 0;
    OK(as_of(12080, "cuMemcpyBatchAsync", &to, &from, &size, batch_size, &attributes, &first,
             batch_size, &failed, t.b));
  });
  try_write(t, batch_3d_subject, t.b, [&](auto& c) {
    CUDA_MEMCPY3D_BATCH_OP copy = batched_copy(at(c), at(t.pinned));
    OK(as_of(12080, "cuMemcpy3DBatchAsync", batch_size, &copy, &failed, 0ULL, t.b));
  });
}

SUBJECT(captured);
SUBJECT(instantiated_by_10);
SUBJECT(instantiated_by_11);
SUBJECT(updated_graph);
SUBJECT(general_node);
SUBJECT(replaced_kernel);

void graphs(bench& t) {
  CUgraphNode node = nullptr;
  try_write(t, captured_subject, t.b, [&](auto& c) {
    CUgraph graph = nullptr;
    OK(as_of(10000, "cuStreamBeginCapture", t.blocking));
    t.upload(c, t.blocking);
    OK(cuStreamEndCapture(t.blocking, &graph));
    run(graph, t.b);
  });
  const auto try_instantiate = [&](const subject& target, int version) {
    try_write(t, target, t.b, [&](auto& c) {
      CUgraphExec exec = nullptr;
      char log[64];
      OK(as_of(version, "cuGraphInstantiate", &exec, copy_graph(c.address(), t.pinned), &node, +log,
               sizeof log));
      OK(cuGraphLaunch(exec, t.b));
    });
  };
  try_instantiate(instantiated_by_10_subject, 10000);
  try_instantiate(instantiated_by_11_subject, 11000);
  try_write(t, updated_graph_subject, t.b, [&](auto& c) {
    CUgraphExec exec = instantiate(copy_graph(t.on_device, t.pinned));
    CUgraphExecUpdateResult result = CU_GRAPH_EXEC_UPDATE_ERROR;
    OK(as_of(10020, "cuGraphExecUpdate", exec, copy_graph(c.address(), t.pinned), &node, &result));
    OK(cuGraphLaunch(exec, t.b));
  });
  // Only the call that adds a conditional node tells its body.
  try_write(t, general_node_subject, t.b, [&](auto& c) {
    CUgraph graph = new_graph();
    CUgraphNodeParams params{CU_GRAPH_NODE_TYPE_CONDITIONAL};
    params.conditional.ctx = current_context();
    params.conditional.size = 1;
    OK(cuGraphConditionalHandleCreate(&params.conditional.handle, graph, current_context(), 1,
                                      CU_GRAPH_COND_ASSIGN_DEFAULT));
    const CUgraphNode* none = nullptr;
    OK(as_of(12020, "cuGraphAddNode", &node, graph, none, zero, &params));
    add_copy(params.conditional.phGraph_out[0], c.address(), t.pinned);
    run(graph, t.b);
  });
  try_launch(t, replaced_kernel_subject, t.a, [&](auto& c) {
    CUgraph graph = new_graph();
    const cudaKernelNodeParams first = t.kernel_node(idle);
    OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &first));
    CUgraphExec exec = instantiate(graph);
    const CUDA_KERNEL_NODE_PARAMS_v1 params{function_of(c.reader), 1, 1, 1, 1, 1, 1, 0,
                                            t.arguments()};
    OK(as_of(10010, "cuGraphExecKernelNodeSetParams", exec, node, &params));
    OK(cuGraphLaunch(exec, t.a));
  });
}

SUBJECT(elapsed_time);
SUBJECT(stream_made_again);
SUBJECT(event_made_again);

void orderings(bench& t) {
  try_order(t, elapsed_time_subject, ordered, t.a, t.b, [&] {
    OK(cuEventRecord(t.event, t.a));
    float elapsed = 0;
    while (as_of(2000, "cuEventElapsedTime", &elapsed, t.event, t.event) == CUDA_ERROR_NOT_READY) {
    }
  });

  // A new object often gets the handle of a destroyed one, and must not get its place in the order.
  CUstream stream = nullptr;
  OK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
  t.order(stream, stream);
  OK(as_of(2000, "cuStreamDestroy", stream));
  OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  try_order(t, stream_made_again_subject, "error", stream, CU_STREAM_LEGACY, nothing);
  try_order(t, event_made_again_subject, "error", t.a, t.b, [&] {
    OK(cuEventRecord(t.event, t.a));
    OK(as_of(2000, "cuEventDestroy", t.event));
    OK(cuEventCreate(&t.event, CU_EVENT_DEFAULT));
    OK(cuStreamWaitEvent(t.b, t.event, 0));
  });
}

SUBJECT(set_in_first_context);

void contexts(const bench& t) {
  const subject& c = set_in_first_context_subject;
  t.upload(c, t.a);
  CUcontext context = nullptr;
  CUexecAffinityParam* no_affinity = nullptr;
  OK(as_of(3020, "cuCtxCreate", &context, 0U, CUdevice{0}));
  OK(cuCtxDestroy(context));
  OK(as_of(11040, "cuCtxCreate", &context, no_affinity, 0, 0U, CUdevice{0}));
  const bench other;
  other.launch(c, other.a);
  expect("warning", "never-written", c.name);
  OK(cuCtxDestroy(context));
}

int main(int argc, char** argv) {
  racy = is_racy(argc, argv);
  bench t;
  batches(t);
  graphs(t);
  orderings(t);
  contexts(t);
}
