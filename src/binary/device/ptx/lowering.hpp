// Lowers the body of a PTX function to steps.
#pragma once

#include <span>
#include <string_view>
#include <unordered_map>

#include "binary/device/flow/steps.hpp"
#include "binary/device/flow/uses.hpp"

namespace cbank::binary::ptx {

using name_table = std::unordered_map<std::string_view, std::uint32_t>;

/// The module-level names that a function body can mention.
struct module_names {
  name_table variables;
  name_table functions;
};

/// Lowers the body of `functions[self]`, and notes whom it calls and whose address it takes.
routine lower(std::string_view body, const module_names& names,
              std::span<device_function> functions, std::size_t self);

/// The bytes of a type such as "u32", "f16x2" or "b128"; 0 for any other word.
std::uint32_t size_of_type(std::string_view type);

/// The n of "v<n>"; 0 for any other word.
std::uint32_t vector_length(std::string_view word);

}  // namespace cbank::binary::ptx
