// Reads PTX into an image: its variables, and what each kernel does with them.
#pragma once

#include <string_view>

#include "binary/model/image.hpp"

namespace cbank::binary {

/// Reads PTX text. Constants are laid out in the order of their declarations, which ptxas usually
/// keeps. Not all PTX shows that it is `relocatable`, so a caller that knows says so. Throws
/// `input_error`.
image read_ptx(std::string_view text, scope wanted = scope::all_variables,
               bool relocatable = false);

/// The text without the few NULs that may end it. Throws `input_error` if there is more after them.
std::string_view without_padding(std::string_view text);

/// False only if the text has no variables. Much faster than reading it.
bool may_declare_variables(std::string_view text, scope wanted);

/// Whether the first thing after any comments is a `.version` directive.
bool is_ptx(std::string_view text);

}  // namespace cbank::binary
