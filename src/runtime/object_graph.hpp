#pragma once

// Lays out everything that some roots point to as one block.
//
// A breadth-first walk lists a region of host memory for each pointer. Regions that overlap are
// then merged into one piece, which keeps sharing, and pointers into the middle of an array. Each
// object's pointers are walked at most twice: once alone, and once as part of an array.

#include <cbank/detail/abi.hpp>

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/pointers.hpp"

namespace cbank::runtime {

class object_graph {
 public:
  /// `stays` says which pointers are to be kept as they are, and not followed.
  object_graph(const cbank_objects& roots, const std::function<bool(const pointer&)>& stays);

  std::size_t size() const noexcept { return size_; }
  std::size_t roots_offset() const noexcept { return regions_.front().offset; }

  /// Fills `image` with the block as it must be to work at the address `base`.
  void write(std::byte* image, std::uintptr_t base) const;

 private:
  class walk;

  struct region {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::uintptr_t slot;  ///< Where the pointer to it is, inside the region `owner`.
    std::size_t owner;
    std::size_t alignment;
    std::size_t offset;  ///< In the block.
  };
  struct piece {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::size_t offset;
  };

  void lay_out();

  std::vector<region> regions_;  ///< The roots come first.
  std::vector<piece> pieces_;
  std::size_t size_ = 0;
};

}  // namespace cbank::runtime
