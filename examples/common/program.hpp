#pragma once

// What each example's `main` needs: a choice of processor, and errors as an exit status.

#include <exception>
#include <iostream>

namespace example {

/// Whether to run on the GPU. It says on standard error which processor does the work, and why.
bool choose_gpu(bool cpu_only);

/// The exit status for a mistake in the arguments or the input.
constexpr int bad_input = 2;

template <class Body>
int run(const char* name, Body body) noexcept {
  try {
    return body();
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return bad_input;
  }
}

}  // namespace example
