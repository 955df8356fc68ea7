// What cbank refuses to read, or stops following. docs/inputs.md states the same numbers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cbank::binary::limits {

/// One cubin or PTX text, once unpacked.
inline constexpr std::uint64_t image_bytes = std::uint64_t{1} << 30;

/// One image's bank. A real bank holds 64 KiB; PTX can declare more, and that is a finding.
inline constexpr std::uint64_t bank_bytes = std::uint64_t{16} << 20;

/// Basic blocks in one device function. Past this its computed addresses are not followed.
inline constexpr std::size_t followed_blocks = 8192;

/// Nested device calls. Past this the addresses that a call is given are not followed.
inline constexpr std::size_t followed_calls = 24;

}  // namespace cbank::binary::limits
