// Only in libcbank.a, whose runtime goes when the library that holds it is unloaded.

#include "runtime/base/libraries.hpp"
#include "runtime/base/process.hpp"
#include "runtime/base/scratch.hpp"
#include "runtime/extras/store.hpp"

namespace cbank::runtime {
namespace {

bool is_being_unloaded = false;

__attribute__((constructor)) void begin_runtime() {
  libraries_holding({&is_being_unloaded}).empty() ? watch_for_exit() : allow_unloading();
}

// dlclose runs this before the library's exit handlers, and exit runs it after them.
__attribute__((destructor)) void begin_unloading() {
  is_being_unloaded = can_be_unloaded() && !is_exiting();
}

// After the library's static destructors, which may still call the runtime.
__attribute__((destructor(101))) void end_runtime() {
  if (!is_being_unloaded) return;
  if (store* const devices = device_store()) guarded("dlclose", [&] { devices->close(); });
  scratch::forget_threads();
}

}  // namespace
}  // namespace cbank::runtime
