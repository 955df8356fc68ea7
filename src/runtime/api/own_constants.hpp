#pragma once

// The constants that a C program or a binding declares at run time.

#include <cbank/cbank.h>

#include "runtime/registry/record.hpp"

namespace cbank::runtime {

record* declare_own(const cbank_constant_options& options);
void forget_own(const record& constant);

}  // namespace cbank::runtime
