#include "watch/inject/host_memory.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <string>

namespace cbank::watch {
namespace {

/// Asks for the first `count` attributes. For memory that CUDA does not know, it leaves zeros.
memory_facts ask(CUdeviceptr address, unsigned count) {
  unsigned type = 0;
  unsigned managed = 0;
  CUdeviceptr start = 0;
  std::size_t size = 0;
  CUcontext owner = nullptr;
  unsigned copies_wait = 0;
  std::array names{CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                   CU_POINTER_ATTRIBUTE_CONTEXT,          CU_POINTER_ATTRIBUTE_SYNC_MEMOPS};
  std::array<void*, names.size()> values{
      &type, &managed, &start, &size, static_cast<void*>(&owner), &copies_wait};
  cuPointerGetAttributes(count, names.data(), values.data(), address);
  if (type == 0 && managed == 0) return {};
  const memory plain = type == CU_MEMORYTYPE_HOST ? memory::pinned : memory::device;
  return {managed != 0 ? memory::managed : plain, {start, start + size}, owner, copies_wait != 0};
}

}  // namespace

memory memory_at(CUdeviceptr address) { return ask(address, 2).kind; }

memory_facts facts_at(CUdeviceptr address) { return ask(address, 6); }

bool device_reaches_pageable_memory() {
  CUdevice device = 0;
  int reaches = 0;
  return cuCtxGetDevice(&device) == CUDA_SUCCESS &&
         cuDeviceGetAttribute(&reaches, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device) ==
             CUDA_SUCCESS &&
         reaches != 0;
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

std::uint64_t digest_safely(byte_range addresses) {
  std::string bytes(addresses.size(), '\0');
  return read_safely(addresses.begin, bytes) == bytes.size() ? digest_of(bytes) : 0;
}

}  // namespace cbank::watch
