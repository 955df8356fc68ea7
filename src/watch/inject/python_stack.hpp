// The calling thread's Python frames, in a process that runs CPython 3.10 to 3.14.
//
// CuPy and PyTorch release the interpreter's lock around CUDA calls, and taking it here could
// deadlock. But a thread's own frames stand still while it is in a call, so they are read directly.
// Their layout is private to CPython: the offsets come from each version's headers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "watch/events/records.hpp"

namespace cbank::watch {

struct python_frame {
  const char* code;
  const char* file;     ///< It tells a new code object from an old one at the same address.
  std::int64_t offset;  ///< Of the current instruction, in bytes.
};

/// Fills the front of `frames`, innermost first, and says how many there are.
std::size_t read_python_stack(std::span<python_frame> frames);

/// Only while that frame is still on the caller's stack.
stack_frame describe(const python_frame& frame);

}  // namespace cbank::watch
