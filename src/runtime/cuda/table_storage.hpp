#pragma once

#include <optional>
#include <vector>

#include "runtime/cuda/driver.hpp"
#include "runtime/registry/record.hpp"

namespace cbank::runtime::cuda {

/// A table's allocations in one context, and what the banks are known to say about it.
class table_storage {
 public:
  /// As of the last `set` that was queued or captured.
  descriptor current() const noexcept { return {in_use_.address, length_}; }
  std::size_t capacity() const noexcept { return in_use_.bytes; }

  /// Storage for `bytes`, which is in use only after `commit`. It asks for `wish` first.
  CUdeviceptr prepare(std::size_t bytes, std::size_t wish);

  /// Whether every bank holds `wanted` once queued work has run, whatever graphs are launched.
  bool banks_hold(descriptor wanted) const noexcept;

  /// Call before writing the banks, in case that fails half way.
  void doubt_banks() noexcept { published_.reset(); }
  void commit(descriptor written, bool captured) noexcept;

  /// The table's library was unloaded and loaded again: it is empty, and keeps its storage.
  void restart() noexcept;

  /// Frees everything. The banks are empty and the device is idle.
  void free();

 private:
  struct allocation {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
  };

  allocation in_use_;
  allocation prepared_;
  std::vector<CUdeviceptr> allocations_;  ///< Outgrown ones too: kernels and graphs may hold them.
  std::size_t length_ = 0;
  /// Unknown at first, so that even an empty table's first `set` is a write that `cbank run` sees.
  std::optional<descriptor> published_;
  std::optional<descriptor> captured_;
  bool graphs_differ_ = false;
};

}  // namespace cbank::runtime::cuda
