// `ar` archives: GNU, BSD, Windows and thin ones. libarchive reads neither of the last two.
#pragma once

#include <functional>

#include "binary/bytes.hpp"

namespace cbank::binary {

bool is_archive(byte_view bytes);

/// A thin archive holds only the paths of its members, not their bytes.
bool is_thin_archive(byte_view bytes);

/// Visits the members in place, without the symbol index. Throws `input_error`.
void for_each_archive_member(byte_view bytes,
                             const std::function<void(std::string_view name, byte_view)>& visit);

}  // namespace cbank::binary
