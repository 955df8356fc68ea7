#pragma once

// What the loader knows about an address.

#include <string>
#include <vector>

namespace cbank::runtime {

/// Their paths; the program itself is left out. Unlike dladdr, this does not wait for a dlopen's
/// constructors, and another thread's dlclose cannot free what it returns.
std::vector<std::string> libraries_holding(std::vector<const void*> addresses);

/// Whether the address is in memory that the loader has made read-only, as a `const` object's is.
bool is_read_only(const void* address);

}  // namespace cbank::runtime
