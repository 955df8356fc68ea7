#pragma once

// From the key and the counter, as typed, to the constants.

#include <cbank/destination.hpp>

#include <array>
#include <string_view>

namespace aes {

using bytes16 = std::array<unsigned char, 16>;

/// Throws, naming `what`, unless `digits` is 32 hexadecimal digits.
bytes16 from_hex(std::string_view digits, std::string_view what);

/// Sets the round keys, the counter and the table, for every file that reads them.
void set_up(const bytes16& key, const bytes16& iv, cbank::destination to);

}  // namespace aes
