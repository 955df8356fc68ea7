#pragma once

// A table's allocations in one context. Outgrown ones stay: kernels and graphs may hold them.

#include <vector>

#include "runtime/streams/pool.hpp"

namespace cbank::runtime {

struct allocation {
  /// Makes room for `bytes` where there was `capacity`, with some to spare if the device has it.
  static allocation grown(pool& resources, std::size_t capacity, std::size_t bytes);

  CUdeviceptr address = 0;
  std::size_t bytes = 0;
};

class table_storage {
 public:
  /// Of the storage that the last whole write used.
  std::size_t capacity() const noexcept { return in_use_.bytes; }
  /// Where a whole table of `bytes` goes. It may be too small.
  allocation best_for(std::size_t bytes) const noexcept {
    return bytes <= in_use_.bytes ? in_use_ : largest_;
  }

  void add(allocation fresh);
  /// Notes a whole write. It is false if the storage was retired since `best_for` gave it.
  bool use(CUdeviceptr address) noexcept;

  /// Starts again without storage. What there was can be freed once nothing uses it.
  std::vector<allocation> retire() noexcept;
  /// Takes back what a failed `release` did not free, for the next one.
  void restore(const std::vector<allocation>& retired);

  graph_token graphs;  ///< Those that have an address in here.
  /// Those of them that use a slice of whatever storage the table had at their capture.
  graph_token graphs_in_place;

 private:
  allocation in_use_;
  allocation largest_;
  std::vector<allocation> all_;
};

}  // namespace cbank::runtime
