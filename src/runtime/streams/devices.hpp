#pragma once

// Makes a device's primary context current, as cudaSetDevice does. A negative device is the one
// that the thread has already.

namespace cbank::runtime {

/// Goes through the program's own cudart if it can, so that it stays the owner of the context.
void select_device(int device);

/// `select` is one binary's `cbank_cudart::select_device`.
void select_through(int (*select)(int), int device);

}  // namespace cbank::runtime
