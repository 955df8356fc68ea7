// Demangling for symbols past the 1,024 bytes at which the C++ runtime gives up. It needs
// libiberty, so only the command links it.
#pragma once

namespace cbank::symbols {

/// Makes `demangle` reach 4,096 bytes. Call it before any thread starts.
void demangle_long_symbols();

}  // namespace cbank::symbols
