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
CUresult kernel_node_in(const driver_call& call, const copy_place& place, Parameters& parameters) {
  if constexpr (requires { parameters.kern; }) {
    if (parameters.func == nullptr) {
      auto* const given = reinterpret_cast<CUfunction>(parameters.kern);
      CUfunction chosen = given;
      const auto make = [&] {
        if (chosen != given) parameters.func = chosen;
        return call();
      };
      return kernel_node({call.name, call.default_stream, std::ref(make)}, place.node, chosen,
                         parameters.kernelParams, parameters.ctx);
    }
  }
  return kernel_node(call, place.node, parameters.func, parameters.kernelParams, nullptr);
}

}  // namespace

template <class Parameters>
CUresult set_kernel_node(const driver_call& call, const copy_place& place, const Parameters*& how) {
  if (how == nullptr) return call();
  Parameters parameters = *how;
  how = &parameters;
  return kernel_node_in(call, place, parameters);
}

template CUresult set_kernel_node(const driver_call&, const copy_place&,
                                  const CUDA_KERNEL_NODE_PARAMS_v1*&);
template CUresult set_kernel_node(const driver_call&, const copy_place&,
                                  const CUDA_KERNEL_NODE_PARAMS_v2*&);

CUresult set_node(const driver_call& call, const copy_place& place, CUgraphNodeParams*& how) {
  if (how == nullptr) return call();
  CUgraphNodeParams parameters = *how;
  const CUDA_MEMCPY3D* volume = &parameters.memcpy.copyParams;
  const auto copy_back = [&] {
    parameters.memcpy.copyParams = *volume;
    return call();
  };
  switch (parameters.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return how = &parameters, kernel_node_in(call, place, parameters.kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return how = &parameters,
             copy_volume({call.name, call.default_stream, std::ref(copy_back)}, place, volume);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return how = &parameters,
             copy(call, place, {&parameters.memset.dst, parameters.memset.pitch}, {},
                  {parameters.memset.width * parameters.memset.elementSize,
                   parameters.memset.height});
    case CU_GRAPH_NODE_TYPE_GRAPH: return child_node(call, place, parameters.graph.graph);
    default: return call();  // It may write to the program's parameters.
  }
}

CUresult child_node(const driver_call& call, const copy_place& place, CUgraph child) {
  const CUresult status = call();
  if (status == CUDA_SUCCESS && follows_graphs())
    bookkeeping([&] { note_child_node(place.node, child); });
  return status;
}

CUresult clone_graph(const driver_call& call, const CUgraph* out, CUgraph original) {
  const CUresult status = call();
  if (status == CUDA_SUCCESS && follows_graphs()) bookkeeping([&] { note_clone(original, *out); });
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
    bookkeeping([&] { graph != nullptr ? forget_graph(graph) : forget_executable(executable); });
  return call();
}

}  // namespace cbank::runtime::layer
