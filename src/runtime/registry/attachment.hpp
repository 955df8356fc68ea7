#pragma once

// What the registry and the device store know of an attached module.

#include <cbank/detail/abi.hpp>

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

/// A module that the program has loaded at run time, as one more copy of a constant.
struct cbank_attachment {
  /// The copy in one context.
  struct placement {
    std::uint64_t context;
    std::uintptr_t address;
    std::uint64_t buffer;  ///< CUDA's id of the allocation around it.
  };

  cbank_record* constant = nullptr;
  std::string symbol;
  std::uint64_t serial = 0;  ///< From the same count as the declarations'.
  bool leaving = false;  ///< Guarded by the registry. It is no longer written, but still loaded.

  std::mutex mutex;  ///< Guards the rest.
  /// A CUlibrary, which has a copy in every context. Null for a CUmodule, and after the end.
  void* library = nullptr;
  std::vector<placement> placements;
};
