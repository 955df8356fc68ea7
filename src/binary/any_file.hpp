// Tells one file's kind from its first bytes, and hands it to the reader of that kind.
#pragma once

#include <string_view>

#include "binary/device/module_reader.hpp"

namespace cbank::binary {

/// Whether it is code that `read_any_file` reads, or can at least name. Archives and packages that
/// cbank can open are not.
bool is_known_file(byte_view front);

/// Whether text starts with the byte order mark of UTF-16, as Windows PowerShell writes it.
bool is_utf16(std::string_view text);

/// `name` is the file's own, without folders. Throws `input_error`, also for an unknown kind.
binary_file read_any_file(byte_view bytes, std::string_view name, const read_options& options);

}  // namespace cbank::binary
