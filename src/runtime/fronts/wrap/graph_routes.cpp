// Graphs and their nodes.

#include "runtime/fronts/wrap/copy_routes.hpp"
#include "runtime/owners/node_calls.hpp"
#include "runtime/owners/replays.hpp"

using namespace cbank::runtime;

namespace {

node_call call_on(const cbank_node& node) { return {node.graph, node.executable, node.node}; }

/// cudart may not know an extra load's kernel, so a new node gets the original first.
void set_extra_kernel(const cbank_node& node, CUDA_KERNEL_NODE_PARAMS parameters,
                      const kernel_target& target, real_call& real) {
  if (node.graph != nullptr) real(target.original);
  real.was_made = true;
  parameters.func = target.function;
  if (node.executable != nullptr)
    return driver().cuGraphExecKernelNodeSetParams(node.executable, *node.node, &parameters);
  driver().cuGraphKernelNodeSetParams(*node.node, &parameters);
}

}  // namespace

int cbank_route_kernel_node(const cbank_real_call* call, const cbank_node* node,
                            const cbank_kernel_node* kernel) noexcept {
  const CUDA_KERNEL_NODE_PARAMS& given = kernel->parameters;
  if (const int status =
          kernel->is_elsewhere ? cbank_require_shared(call->name, given.func, nullptr) : 0)
    return status;
  return routed(*call, given.func, [&](real_call& real) {
    route_kernel_node(call_on(*node), given.func, given.kernelParams,
                      [&](const kernel_target& target) {
                        if (target.function == nullptr) return real(target.original);
                        if (kernel->has_context) return real(target.original, target.handle);
                        set_extra_kernel(*node, given, target, real);
                      });
  });
}

int cbank_route_copy_node(const cbank_real_call* call, const cbank_node* node,
                          const cbank_copy* copy) noexcept {
  return routed(*call, nullptr, [&](real_call& real) {
    with_copy_call(*copy, real,
                   [&](const copy_call& whole) { route_copy_node(call_on(*node), whole); });
  });
}

int cbank_route_child_node(const cbank_real_call* call, const cbank_node* node,
                           CUgraph child) noexcept {
  return routed(*call, nullptr, [&](real_call& real) {
    real();
    if (!all_ledgers().empty()) note_child_node(call_on(*node), child);
  });
}

int cbank_read_kernel_node(const char* call, CUgraphNode node,
                           CUDA_KERNEL_NODE_PARAMS* out) noexcept {
  *out = {};
  return routed_query(call, [&] { *out = read_extra_node(node).value_or(*out); });
}

int cbank_route_clone(const cbank_real_call* call, CUgraph original, CUgraph* clone) noexcept {
  return routed(*call, nullptr, [&](real_call& real) {
    real();
    note_clone(original, *clone);
  });
}

int cbank_route_instantiation(const cbank_real_call* call, CUgraph graph) noexcept {
  CUgraphExec made = nullptr;
  return routed(*call, &made, [&](real_call& real) {
    route_instantiation(graph, [&] { return real(&made), made; });
  });
}

int cbank_route_replay(const cbank_real_call* call, CUgraphExec executable,
                       CUstream stream) noexcept {
  return routed(*call, nullptr,
                [&](real_call& real) { route_replay(executable, stream, [&] { real(); }); });
}

void cbank_forget_graph(CUgraph graph, CUgraphExec executable) noexcept {
  if (cuda_may_be_gone()) return;
  // What a failure leaves only keeps a load exposed.
  guarded("bank", [&] { graph != nullptr ? forget_graph(graph) : forget_executable(executable); });
}
