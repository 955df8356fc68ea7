// Graphs and their nodes. Until a source is adopted, only their kernels and uploads matter.

#include "runtime/fronts/driver/adoption.hpp"
#include "runtime/fronts/driver/call_stack.hpp"
#include "runtime/fronts/driver/object_banks.hpp"
#include "runtime/fronts/driver/routes.hpp"
#include "runtime/owners/replays.hpp"

namespace cbank::runtime::layer {
namespace {

bool follows_graphs() { return has_adopted && !is_bypassed(); }

/// A later version has the kernel as a CUfunction, or as a CUkernel with a context.
template <class Parameters>
CUresult kernel_node_in(const driver_call& call, const copy_place& place, Parameters& own) {
  if constexpr (requires { own.kern; }) {
    if (own.func == nullptr) {
      auto* const given = reinterpret_cast<CUfunction>(own.kern);
      CUfunction chosen = given;
      const auto make = [&] {
        if (chosen != given) own.func = chosen;
        return call();
      };
      return kernel_node({call.name, call.default_stream, std::ref(make)}, place.node, chosen,
                         own.kernelParams, own.ctx);
    }
  }
  return kernel_node(call, place.node, own.func, own.kernelParams, nullptr);
}

}  // namespace

template <class Parameters>
CUresult set_kernel_node(const driver_call& call, const copy_place& place, const Parameters*& how) {
  if (how == nullptr) return call();
  Parameters own = *how;
  how = &own;
  return kernel_node_in(call, place, own);
}

template CUresult set_kernel_node(const driver_call&, const copy_place&,
                                  const CUDA_KERNEL_NODE_PARAMS_v1*&);
template CUresult set_kernel_node(const driver_call&, const copy_place&,
                                  const CUDA_KERNEL_NODE_PARAMS_v2*&);

CUresult set_node(const driver_call& call, const copy_place& place, CUgraphNodeParams*& how) {
  if (how == nullptr) return call();
  CUgraphNodeParams own = *how;
  const CUDA_MEMCPY3D* volume = &own.memcpy.copyParams;
  const auto copy_back = [&] {
    own.memcpy.copyParams = *volume;
    return call();
  };
  switch (own.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return how = &own, kernel_node_in(call, place, own.kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return how = &own,
             copy_volume({call.name, call.default_stream, std::ref(copy_back)}, place, volume);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return how = &own, copy(call, place, {&own.memset.dst, own.memset.pitch}, {},
                              {own.memset.width * own.memset.elementSize, own.memset.height});
    case CU_GRAPH_NODE_TYPE_GRAPH: return child_node(call, place, own.graph.graph);
    default: return call();  // It may write to the program's parameters.
  }
}

CUresult child_node(const driver_call& call, const copy_place& place, CUgraph child) {
  const CUresult status = call();
  if (status == CUDA_SUCCESS && follows_graphs())
    noting([&] { note_child_node(place.node, child); });
  return status;
}

CUresult clone_graph(const driver_call& call, const CUgraph* out, CUgraph original) {
  const CUresult status = call();
  if (status == CUDA_SUCCESS && follows_graphs()) noting([&] { note_clone(original, *out); });
  return status;
}

CUresult instantiate(const driver_call& call, const CUgraphExec* out, CUgraph graph) {
  if (!follows_graphs()) return call();
  const auto work = [&] { route_instantiation(graph, [&] { return make_or_throw(call), *out; }); };
  return routed(call, std::ref(work));
}

CUresult replay(const driver_call& call, CUgraphExec executable, CUstream stream) {
  if (!follows_graphs() || current_context_id() == no_context || !uses_any_load(executable))
    return call();
  const auto work = [&] {
    context& current = current_context();
    for (const source_ref& home : adopted_sources())
      forget_ended_calls(home->per_call, current, next_use::reading);
    last_unused_upload = nullptr;
    const bank_scopes in_banks(nullptr, current);
    route_replay(executable, call.named(stream), [&] { make_or_throw(call); });
  };
  return routed(call, std::ref(work));
}

CUresult destroy_graph(const driver_call& call, CUgraph graph, CUgraphExec executable) {
  if (follows_graphs() && !is_exiting())
    noting([&] { graph != nullptr ? forget_graph(graph) : forget_executable(executable); });
  return call();
}

}  // namespace cbank::runtime::layer
