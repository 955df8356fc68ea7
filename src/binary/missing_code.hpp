// Tells a file that should have held code from one that never did. Contents decide how a file is
// read, so only when they are of no known kind does its name matter.
#pragma once

#include <string_view>

#include "binary/bytes.hpp"

namespace cbank::binary {

/// Whether a name, without folders, is that of a library, an object, device code or a package.
bool promises_code(std::string_view name);

/// Also true of a name without an ending, as programs and folders have.
bool may_name_code(std::string_view name);

/// For a file that is no input: what it has in place of code, such as "a Git LFS pointer". Empty
/// for an ordinary file.
std::string_view in_place_of_code(std::string_view name, byte_view front);

}  // namespace cbank::binary
