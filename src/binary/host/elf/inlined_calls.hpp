// The calls that the host compiler inlined at an address, read from DWARF.
#pragma once

#include <elfutils/libdw.h>

#include <vector>

namespace cbank::binary {

/// The names are libdw's memory, and null where the file has none.
struct inlined_call {
  const char* callee;
  const char* file;  ///< Where the call is written.
  Dwarf_Word line;
};

/// The innermost call comes first.
std::vector<inlined_call> inlined_calls_at(Dwarf_Die& unit, Dwarf_Addr address);

}  // namespace cbank::binary
