#include "watch/inject/host_memory.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace cbank::watch {
namespace {

/// Smaller values are far more often integers than addresses. Linux maps nothing higher unasked.
constexpr std::uint64_t lowest_address = std::uint64_t{1} << 32U;
constexpr std::uint64_t highest_address = std::uint64_t{1} << 48U;

bool device_reaches_pageable_memory() {
  CUdevice device = 0;
  int reaches = 0;
  return cuCtxGetDevice(&device) == CUDA_SUCCESS &&
         cuDeviceGetAttribute(&reaches, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device) ==
             CUDA_SUCCESS &&
         reaches != 0;
}

}  // namespace

memory memory_at(CUdeviceptr address) {
  unsigned type = 0;
  unsigned managed = 0;
  std::array names{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  std::array<void*, 2> values{&type, &managed};
  // For memory that CUDA does not know, this call succeeds and leaves zeros.
  cuPointerGetAttributes(names.size(), names.data(), values.data(), address);
  if (managed != 0) return memory::managed;
  if (type == 0) return memory::pageable;
  return type == CU_MEMORYTYPE_HOST ? memory::pinned : memory::device;
}

std::size_t read_safely(std::uint64_t address, std::span<char> into) {
  const iovec local{into.data(), into.size()};
  const iovec remote{reinterpret_cast<void*>(address), into.size()};
  const ssize_t copied = ::process_vm_readv(::getpid(), &local, 1, &remote, 1, 0);
  return copied < 0 ? 0 : static_cast<std::size_t>(copied);
}

bool is_readable(std::uint64_t address) {
  std::array<char, 1> byte{};
  return read_safely(address, byte) == 1;
}

std::vector<std::uint64_t> find_host_pointers(std::span<const char> bytes, std::uint64_t offset) {
  std::vector<std::uint64_t> found;
  std::uint64_t word = 0;
  for (std::size_t at = -offset % sizeof word; at + sizeof word <= bytes.size();
       at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    if (word >= lowest_address && word < highest_address && memory_at(word) == memory::pageable &&
        is_readable(word)) {
      found.push_back(offset + at);
    }
  }
  if (!found.empty() && device_reaches_pageable_memory()) found.clear();
  return found;
}

}  // namespace cbank::watch
