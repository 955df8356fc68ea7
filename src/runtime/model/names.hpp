#pragma once

// Reads the names of constants and types out of what the compiler gave.

#include <string>

namespace cbank::runtime {

/// A mangled type name, or the symbol that holds one in a file without RTTI, as C++ spells it.
std::string type_name(const char* mangled);

/// The qualified name inside a declaration's key. CBANK_SHARE's leaves out anonymous namespaces.
std::string constant_name(const char* key);

bool is_in_anonymous_namespace(const std::string& name);

/// Whether two files mean the same type, as far as names can tell.
bool is_same_type(const std::string& mangled, const char* other);

}  // namespace cbank::runtime
