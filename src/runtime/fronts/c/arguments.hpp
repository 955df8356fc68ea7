#pragma once

// Checks what a C program passes, and puts it as the C++ headers would.

#include <cbank/cbank.h>

#include "runtime/fronts/dispatch.hpp"

namespace cbank::runtime {

/// `work` may fail by throwing, or return the status of a call that it has made.
template <class Work>
int c_call(const char* call, Work work) noexcept {
  int inner = CBANK_OK;
  const int outer = guarded(call, [&] { inner = work(); });
  return outer != CBANK_OK ? outer : inner;
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(errc::invalid_argument, name, " is a null pointer");
  return *pointer;
}

template <class Struct>
Struct& sized(Struct* given, const char* name) {
  if (required(given, name).size < sizeof(Struct)) {
    fail(errc::invalid_argument, "set the member `size` of ", name, " to the struct's size");
  }
  return *given;
}

/// Null is the legacy stream.
inline void* named_stream(void* stream) {
  return stream != nullptr ? stream : reinterpret_cast<void*>(1);
}

inline cbank_target whole(record* constant, std::size_t unit = 1) {
  return {nullptr, constant, nullptr, unit, cbank_any_extent, false, 0, 0};
}

inline cbank_target part(record* constant, std::size_t offset, std::size_t bytes) {
  return {nullptr, constant, nullptr, 1, cbank_any_extent, true, offset, bytes};
}

}  // namespace cbank::runtime
