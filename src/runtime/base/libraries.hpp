#pragma once

// Which shared libraries hold some addresses.

#include <string>
#include <vector>

namespace cbank::runtime {

/// Their paths; the program itself is left out. Unlike dladdr, this does not wait for a dlopen's
/// constructors, and another thread's dlclose cannot free what it returns.
std::vector<std::string> libraries_holding(std::vector<const void*> addresses);

}  // namespace cbank::runtime
