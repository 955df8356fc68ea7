#pragma once

// What only -rdc allows: declared here, and defined in extern_definitions.cu.

#include <cbank/cbank.hpp>

namespace linked {

CBANK_DECLARE(float[2], factors);

__device__ float scaled(float x);
__device__ float negated(float x);
CBANK_FUNCTIONS(float(float), steps, scaled, negated);

}  // namespace linked
