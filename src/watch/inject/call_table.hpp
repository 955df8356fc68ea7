// The CUDA calls that matter, and what to do for each.
//
// The runtime does all its work through the driver, and CUPTI reports those inner calls too (seen,
// not documented). So the runtime's own calls are needed only where they fail before the driver.
#pragma once

#include <cupti.h>

#include <functional>
#include <string_view>
#include <vector>

#include "watch/inject/recorder.hpp"

namespace cbank::watch {

struct call_handlers {
  using handler = std::function<void(const recorder&, const void* params)>;

  handler on_entry = {};
  handler on_success = {};
  handler on_failure = {};
  bool per_thread_default = false;

  [[nodiscard]] bool empty() const { return !on_entry && !on_success && !on_failure; }
};

/// Handlers by callback id.
struct call_table {
  std::vector<call_handlers> driver{CUPTI_DRIVER_TRACE_CBID_SIZE};
  std::vector<call_handlers> runtime{CUPTI_RUNTIME_TRACE_CBID_SIZE};
};

/// One callback id, with the type of its parameters.
template <class Params>
struct call {
  using params = Params;

  call_handlers& handlers;

  template <class Handle>
  static call_handlers::handler typed(Handle handle) {
    return [handle](const recorder& record, const void* params) {
      handle(record, *static_cast<const Params*>(params));
    };
  }
};

template <class Params>
call<Params> per_thread(call<Params> variant) {
  variant.handlers.per_thread_default = true;
  return variant;
}

template <class Handle, class... Params>
void on_entry(Handle handle, call<Params>... calls) {
  ((calls.handlers.on_entry = calls.typed(handle)), ...);
}

template <class Handle, class... Params>
void on_success(Handle handle, call<Params>... calls) {
  ((calls.handlers.on_success = calls.typed(handle)), ...);
}

template <class Handle, class... Params>
void on_failure(Handle handle, call<Params>... calls) {
  ((calls.handlers.on_failure = calls.typed(handle)), ...);
}

// These name calls in the `table` that is in scope. The last two add the variant of the call for
// which stream 0 is the per-thread stream; it has the same parameters.
#define CBANK_CALL(name) \
  call<name##_params> { table.driver[CUPTI_DRIVER_TRACE_CBID_##name] }
#define CBANK_CALL_PTSZ(name)                                        \
  call<name##_params>{table.driver[CUPTI_DRIVER_TRACE_CBID_##name]}, \
      per_thread(call<name##_params>{table.driver[CUPTI_DRIVER_TRACE_CBID_##name##_ptsz]})
#define CBANK_CALL_PTDS(name)                                        \
  call<name##_params>{table.driver[CUPTI_DRIVER_TRACE_CBID_##name]}, \
      per_thread(call<name##_params>{table.driver[CUPTI_DRIVER_TRACE_CBID_##name##_ptds]})

void add_stream_calls(call_table& table);
void add_copy_calls(call_table& table);
void add_graph_calls(call_table& table);
void add_memory_calls(call_table& table);
void add_module_calls(call_table& table);

/// Gives the name of a driver call's id, or nothing if CUPTI has no such call.
using call_namer = std::function<std::string_view(CUpti_CallbackId)>;
/// Adds the calls that came after CUDA 13.0. It must come last.
void add_newer_calls(call_table& table, const call_namer& name_of);

}  // namespace cbank::watch
