// A wrapper for each row of calls.def.

#include <atomic>

#include "runtime/fronts/wrap/archive/graphs.hpp"
#include "runtime/fronts/wrap/archive/kernels.hpp"
#include "runtime/fronts/wrap/archive/symbols.hpp"

using namespace cbank::wrap;

namespace {

/// A weak reference does not make the linker keep the driver's library.
template <class Function>
Function* of_driver(Function* linked, std::atomic<void*>& found, const char* name) {
  if (linked != nullptr) return linked;
  if (found == nullptr) found = cbank_driver_function(name);
  return reinterpret_cast<Function*>(found.load());
}

}  // namespace

#define CBANK_FORM(name, default_stream, is_driver, parameters, arguments, ...)                    \
  extern "C" cudaError_t __wrap_##name parameters {                                                \
    auto real = [&] {                                                                              \
      static std::atomic<void*> found;                                                             \
      auto* const function = (is_driver) ? of_driver(__real_##name, found, #name) : __real_##name; \
      return function != nullptr ? function arguments : cudaErrorInitializationError;              \
    };                                                                                             \
    const wrapped_call call(#name, default_stream, is_driver, real);                               \
    return __VA_ARGS__;                                                                            \
  }
#include "runtime/fronts/wrap/archive/forms.def"
