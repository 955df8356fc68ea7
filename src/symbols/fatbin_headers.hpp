// The headers of a fat binary, which NVIDIA does not document.
#pragma once

#include <cstdint>

namespace cbank::symbols::fatbin_headers {

struct container_header {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t entries_size;
};

struct entry_header {
  std::uint16_t kind;
  std::uint16_t format;
  std::uint32_t header_size;
  std::uint64_t padded_size;
  std::uint32_t packed_size;
  std::uint32_t options_offset;
  std::uint32_t version;
  std::uint32_t architecture;
  std::uint32_t name_offset;
  std::uint32_t name_size;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t unpacked_size;
};
static_assert(sizeof(entry_header) == 64);

constexpr std::uint32_t wrapper_magic = 0x466243b1;  ///< Of the toolkit's `__fatBinC_Wrapper_t`.
constexpr std::uint32_t linked_wrapper_version = 2;  ///< It follows the magic, in a device link's.
constexpr std::uint32_t container_magic = 0xba55ed50;
constexpr std::uint16_t ptx_kind = 1;
constexpr std::uint16_t cubin_kind = 2;
constexpr std::uint16_t tile_kind = 0x80;
constexpr std::uint16_t concatenated_kind = 0x100;
constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t suffix_a_flag = 0x100000;
constexpr std::uint64_t suffix_f_flag = 0x200000;

}  // namespace cbank::symbols::fatbin_headers
