// Kernels and graphs that the device launches. cbank sees neither, and must invent nothing.
#include "trials.cuh"

SUBJECT(read_by_child);
SUBJECT(unset_before_any_graph);
SUBJECT(raced_before_any_graph);
SUBJECT(set_by_graph);
SUBJECT(completed_by_graph);
SUBJECT(raced_after_a_graph);

// NOLINTNEXTLINE(modernize-use-nullptr): clang itself writes a 0 for a launch in a kernel.
__global__ void launch_child(int* out) { read_read_by_child<<<1, 1>>>(out); }

__global__ void launch_graph(cudaGraphExec_t graph) {
  cudaGraphLaunch(graph, cudaStreamGraphFireAndForget);
}

namespace {

cudaGraphExec_t for_device(cudaGraph_t graph, cudaStream_t stream) {
  cudaGraphExec_t exec = nullptr;
  OK(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagDeviceLaunch));
  OK(cudaGraphUpload(exec, stream));
  return exec;
}

void check_sum(const bench& t) {
  int sum = 0;
  OK(cudaDeviceSynchronize());
  OK(cudaMemcpy(&sum, t.out, sizeof sum, cudaMemcpyDeviceToHost));
  OK(sum != t.pinned[0] + t.pinned[1] + t.pinned[2] + t.pinned[3]);
}

}  // namespace

int main() {
  bench t;
  t.upload(read_by_child_subject, t.a);
  launch_child<<<1, 1, 0, t.a>>>(t.out);
  check_sum(t);
  t.launch(unset_before_any_graph_subject, t.a);
  expect("warning", "never-written", "unset_before_any_graph");
  try_order(t, raced_before_any_graph_subject, "error", t.a, t.b, nothing);

  OK(cudaMemcpyToSymbolAsync(completed_by_graph, t.pinned, 4, 0, cudaMemcpyHostToDevice, t.a));
  for (const subject* c : {&set_by_graph_subject, &completed_by_graph_subject}) {
    cudaGraphExec_t upload = for_device(copy_graph(c->address(), t.pinned), t.a);
    cudaGraph_t launcher = capture(t.a, [&] { launch_graph<<<1, 1, 0, t.a>>>(upload); });
    OK(cudaGraphLaunch(for_device(launcher, t.a), t.a));
    t.launch(*c, t.a);
    check_sum(t);
  }
  try_order(t, raced_after_a_graph_subject, "warning", t.a, t.b, nothing);
}
