// What the wrappers of cbank::banks call. Registration runs in constructors, which cannot report a
// full heap: ending the program is better than a module that no bank can find.

#include "runtime/banks/routes.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "runtime/banks/kernels.hpp"
#include "runtime/banks/overlay.hpp"
#include "runtime/banks/scopes.hpp"
#include "runtime/banks/symbols.hpp"
#include "runtime/base/process.hpp"
#include "runtime/model/clashes.hpp"

using namespace cbank::runtime;
using namespace cbank::runtime::banks;

namespace {

/// Unchanged code does not know to ask cbank for the cause, and `<<<>>>` drops even the status.
int loudly(int failure) noexcept {
  thread_local std::size_t last_printed = 0;
  if (failure == CBANK_OK) return CBANK_OK;
  const std::size_t this_one = std::hash<std::string_view>{}(last_failure().message);
  if (std::exchange(last_printed, this_one) != this_one) {
    guarded("bank", [&] { print_warnings(text(last_failure().message, "\n")); });
  }
  return failure;
}

template <class Work>
int in_call(const char* call, Work work) noexcept {
  return guarded("bank", [&] {
    try {
      work();
    } catch (failure& caught) {
      caught.cause = text("in ", call, ", ", caught.cause);
      throw;
    }
  });
}

template <class Work>
cbank_route routed(const char* call, Work work) noexcept {
  cbank_route route{};
  if (const int failure = in_call(call, [&] { route = work(); })) {
    return {loudly(failure), false, nullptr};
  }
  return route;
}

}  // namespace

cbank_binary* cbank_open_binary(const cbank_cudart* cudart) noexcept {
  enable_banks(state_in_bank);
  auto* const binary = &catalog::instance().add_binary();
  binary->cudart = *cudart;
  return reinterpret_cast<cbank_binary*>(binary);
}

void cbank_register_module(cbank_binary* binary, const void* module, const void* image) noexcept {
  catalog::instance().add_module(entry_of(binary), module, image);
}

void cbank_register_entity(cbank_binary* binary, const void* module, cbank_entity_kind kind,
                           const void* host, const char* name, std::size_t size) noexcept {
  catalog::instance().add_entity(entry_of(binary), module, kind, host, name, size);
}

void cbank_close_binary(cbank_binary* binary) noexcept {
  // At the exit, other threads and later destructors may still use its banks.
  if (is_exiting() || inherited_cuda() || entry_of(binary).closed.exchange(true)) return;
  guarded("bank", [&] { bank::close_all(entry_of(binary)); });
  catalog::instance().remove(entry_of(binary));
}

cbank_route cbank_route_kernel(const char* call, const void* kernel) noexcept {
  if (!may_redirect_kernels()) return {CBANK_OK, false, kernel};
  return routed(call, [&] { return route_kernel(kernel); });
}

cbank_route cbank_route_launch(const char* call, const void* kernel,
                               const cudaLaunchConfig_t* configuration, void** arguments) noexcept {
  if (!may_redirect_kernels()) return {CBANK_OK, false, kernel};
  cbank_route route{};
  const void* tried = nullptr;
  const int failure =
      in_call(call, [&] { route = route_launch(kernel, configuration, arguments, tried); });
  if (failure == CBANK_OK) return route;
  // A launch that CUDA itself refuses is as quiet as it is outside a scope.
  return {tried != nullptr ? failure : loudly(failure), false, tried};
}

cbank_route cbank_route_set_node(const char* call, cudaGraphExec_t executable, cudaGraphNode_t node,
                                 const void* kernel,
                                 const cudaKernelNodeParams* parameters) noexcept {
  return routed(call, [&] { return route_set_node(executable, node, kernel, *parameters); });
}

cbank_route cbank_route_get_node(const char* call, cudaGraphNode_t node,
                                 cudaKernelNodeParams* parameters) noexcept {
  return routed(call, [&] { return route_get_node(node, *parameters); });
}

int cbank_route_handle(cbank_binary* binary, const char* call, const void* kernel,
                       cbank_handle_kind kind, void** handle) noexcept {
  return loudly(in_call(call, [&] { route_handle(entry_of(binary), kernel, kind, *handle); }));
}

int cbank_route_attribute(const char* call, const void* kernel, int attribute, int value) noexcept {
  return loudly(in_call(call, [&] { route_attribute(kernel, attribute, value); }));
}

int cbank_route_symbol(const cbank_symbol_call* call) noexcept {
  return loudly(in_call(call->name, [&] { route_symbol(*call); }));
}
