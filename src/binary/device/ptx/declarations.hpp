// The declarations of variables and functions in PTX.
#pragma once

#include <vector>

#include "binary/device/ptx/lowering.hpp"
#include "binary/device/ptx/tokens.hpp"
#include "binary/model/image.hpp"

namespace cbank::binary::ptx {

struct declared_variable {
  std::string_view name;
  variable details;
  std::vector<std::string_view> mentions = {};  ///< The names in its initialiser.
};

/// Reads what follows `.const` or `.global`, up to the semicolon.
std::vector<declared_variable> read_variables(tokeniser& tokens, memory_space space,
                                              std::string_view linkage);

/// Reads what follows `.entry` or `.func`, with the body if there is one, and returns the name.
std::string_view read_function(tokeniser& tokens, function_text& into);

/// Whether the text has `directive` as a word of its own, unlike the `.global` of `ld.global`.
bool has_directive(std::string_view text, std::string_view directive);

/// The bytes of a type such as "u32", "f16x2" or "b128"; 0 for any other word.
std::uint32_t size_of_type(std::string_view type);

}  // namespace cbank::binary::ptx
