#pragma once

// Lays out everything that some roots point to as one block, in time linear in the pointers.
//
// A breadth-first walk lists each pointer and the bytes that it reaches. Ranges that overlap are
// then merged into one piece, which keeps sharing, and pointers into the middle of an array. Each
// object's pointers are walked at most twice: once alone, and once as part of an array.

#include <cbank/detail/abi.hpp>

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "runtime/extras/deep_copies/pointers.hpp"

namespace cbank::runtime {

class object_graph {
 public:
  /// `stays` says which pointers are to be kept as they are, and not followed.
  object_graph(const cbank_objects& roots, const std::function<bool(const pointer&)>& stays);

  std::size_t size() const noexcept { return size_; }
  std::size_t alignment() const noexcept { return alignment_; }
  std::size_t roots_offset() const noexcept { return roots_.begin + shifts_.front(); }

  /// Fills `image` with the block as it must be to work at the address `base`.
  void write(std::byte* image, std::uintptr_t base) const;

 private:
  class walk;

  /// Bytes that a pointer reaches. Number 0 is the roots, and any range inside them.
  struct region {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::uint32_t number;
  };
  /// A pointer, with the numbers of the regions that hold it and its target.
  struct link {
    std::uintptr_t slot;
    std::uint32_t from;
    std::uint32_t to;
  };
  struct piece {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::size_t offset;
  };
  static constexpr std::uint32_t nowhere = ~std::uint32_t{0};

  void lay_out(std::vector<region> regions);

  region roots_;
  std::deque<link> links_;
  std::vector<std::uintptr_t> shifts_;  ///< By region: its offset in the block, less its address.
  std::vector<piece> pieces_;
  std::size_t size_ = 0;
  std::size_t alignment_ = 0;
};

}  // namespace cbank::runtime
