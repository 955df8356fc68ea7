// What kind of memory an address is, and which uploaded words are host addresses.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace cbank::watch {

enum class memory { pageable, pinned, managed, device };

memory memory_at(CUdeviceptr address);

/// Copies from an address of this process that may not be mapped. Gives the bytes copied.
std::size_t read_safely(std::uint64_t address, std::span<char> into);

bool is_readable(std::uint64_t address);

/// The offsets, within a variable, of host addresses that the current device cannot reach, when
/// `bytes` are written at `offset`.
std::vector<std::uint64_t> find_host_pointers(std::span<const char> bytes, std::uint64_t offset);

}  // namespace cbank::watch
