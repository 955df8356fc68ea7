// Launches, and the other calls that name a kernel.

#include "runtime/fronts/driver/adoption.hpp"
#include "runtime/fronts/driver/call_stack.hpp"
#include "runtime/fronts/driver/object_banks.hpp"
#include "runtime/fronts/driver/routes.hpp"
#include "runtime/owners/growth.hpp"
#include "runtime/owners/launches.hpp"

namespace cbank::runtime::layer {
namespace {

kernel_handle adopted_kernel(const void* handle) {
  return has_adopted.load(std::memory_order_acquire) && !is_bypassed() ? kernel_behind(handle)
                                                                       : kernel_handle{};
}

/// CUDA runs a CUkernel in its stream's context, and needs none to be current.
class stream_context {
 public:
  explicit stream_context(CUstream stream) {
    if (current_context_id() != no_context) return;
    CUcontext owner = nullptr;
    driver().cuStreamGetCtx(stream, &owner);
    scope_.emplace(owner);
  }

 private:
  std::optional<context_scope> scope_;
};

/// Only an extra load's kernel takes the place of the program's own handle.
launcher calling(const driver_call& call, CUfunction& kernel) {
  return [&call, &kernel](const kernel_target& target) {
    if (target.handle != nullptr) kernel = target.function;
    make_or_throw(call);
  };
}

}  // namespace

CUresult launch(const driver_call& call, CUfunction& kernel, CUstream stream, void** arguments) {
  const kernel_handle known = adopted_kernel(kernel);
  if (known.home == nullptr) {
    if (has_captured.load(std::memory_order_relaxed))
      bookkeeping(
          [&] { is_being_captured(call.named(stream)) ? note_kernel_in_graph(kernel) : void(); });
    right_of_way::give();
    return call();
  }
  const auto work = [&] {
    const stream_context inside(call.named(stream));
    context& current = current_context();
    prepare_in(*known.home, current);
    forget_ended_calls(known.home->per_call, current, next_use::reading);
    last_unused_upload = nullptr;
    const bank_scopes in_banks(known.home, current);
    route_launch({known.stub, call.named(stream), arguments, false}, calling(call, kernel));
  };
  return routed(call, std::ref(work));
}

CUresult launch_original(const driver_call& call, CUfunction kernel, CUstream stream) {
  if (const kernel_handle known = adopted_kernel(kernel); known.home != nullptr) {
    bookkeeping([&] { keep_to_original(*known.home, current_context()); });
  }
  CUfunction same = kernel;
  return launch(call, same, stream, nullptr);
}

CUresult launch_on_each_device(const driver_call& call, const CUDA_LAUNCH_PARAMS* all,
                               unsigned count) {
  for (const CUDA_LAUNCH_PARAMS& on_device : std::span(all, all != nullptr ? count : 0)) {
    const kernel_handle known = adopted_kernel(on_device.function);
    if (known.home == nullptr) continue;
    bookkeeping([&] {
      CUcontext owner = nullptr;
      driver().cuStreamGetCtx(on_device.hStream, &owner);
      const context_scope inside(owner);
      keep_to_original(*known.home, current_context());
    });
  }
  return call();
}

CUresult set_attribute(const driver_call& call, const void* kernel, int attribute, int value) {
  const CUresult status = call();
  const kernel_handle known = adopted_kernel(kernel);
  if (status == CUDA_SUCCESS && known.home != nullptr)
    bookkeeping([&] { note_attribute(known.stub, attribute, value); });
  return status;
}

CUresult kernel_node(const driver_call& call, const node_call& node, CUfunction& kernel,
                     void** arguments, CUcontext in) {
  const kernel_handle known = adopted_kernel(kernel);
  if (known.home == nullptr) bookkeeping([&] { note_kernel_in_graph(kernel); });
  if (!has_adopted || is_bypassed() || node.node == nullptr) return call();
  const auto work = [&] {
    std::optional<context_scope> inside;
    if (in != nullptr) inside.emplace(in);
    context& current = current_context();
    if (known.home != nullptr) prepare_in(*known.home, current);
    const bank_scopes in_banks(known.home, current);
    // A handle that the program has read from a node may be an extra load's, which the runtime
    // knows.
    route_kernel_node(node, known.home != nullptr ? known.stub : kernel, arguments,
                      calling(call, kernel));
  };
  return routed(call, std::ref(work));
}

CUresult hold(const driver_call& call, CUstream stream) {
  if (!has_adopted || is_bypassed() || current_context_id() == no_context) return call();
  const auto work = [&] { route_hold(call.named(stream), [&] { make_or_throw(call); }); };
  return routed(call, std::ref(work));
}

}  // namespace cbank::runtime::layer
