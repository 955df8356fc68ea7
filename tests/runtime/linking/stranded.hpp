#pragma once

// Of the .cu files, only foreign.cu declares this.

#include <cbank/cbank.hpp>

namespace traps {
CBANK_CONSTANT(int, stranded);
}
