// What kind of memory an address is, and how to read one that may be gone.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "bytes/byte_map.hpp"

namespace cbank::watch {

enum class memory { pageable, pinned, managed, device };

/// What the driver knows of an address.
struct memory_facts {
  memory kind = memory::pageable;
  byte_range allocation = {};
  CUcontext owner = nullptr;
  bool copies_wait = false;  ///< CU_POINTER_ATTRIBUTE_SYNC_MEMOPS.
};

memory memory_at(CUdeviceptr address);
memory_facts facts_at(CUdeviceptr address);

bool device_reaches_pageable_memory();

/// Copies from an address of this process that may not be mapped. Gives the bytes copied.
std::size_t read_safely(std::uint64_t address, std::span<char> into);

bool is_readable(std::uint64_t address);

inline std::uint64_t digest_of(std::string_view bytes) {
  return std::hash<std::string_view>{}(bytes);
}

/// The digest of host bytes, or 0 if they are not mapped.
std::uint64_t digest_safely(byte_range addresses);

}  // namespace cbank::watch
