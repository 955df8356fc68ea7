#pragma once

#include <string>
#include <string_view>

namespace cbank::runtime {

/// A mangled type name as C++ spells it.
std::string type_name(const char* mangled);

/// The qualified name inside a declaration's key.
std::string constant_name(const std::string& key);

/// Whether the key is in an anonymous namespace.
bool is_private(std::string_view key);

}  // namespace cbank::runtime
