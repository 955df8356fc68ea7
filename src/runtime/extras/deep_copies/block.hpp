#pragma once

// The memory behind a deep copy, and the directory that finds it by address.
//
// One rule says how long a block lives: as long as its owner, or any bytes stored through cbank
// that point into it. Every call that stores bytes passes them to `held_ranges`, and whatever keeps
// the bytes (a constant, a table, a batch, a graph or another block) keeps the result.

#include <cbank/detail/abi.hpp>

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/base/aligned_bytes.hpp"

namespace cbank::runtime {

/// Stands for the host where a context's id is expected.
constexpr std::uint64_t host_place = ~std::uint64_t{0};

/// Each store derives the kind that owns its memory. No destructor calls CUDA.
class block {
 public:
  block(std::uint64_t where, std::uintptr_t begin, std::size_t size) noexcept
      : place(where), begin_(begin), size_(size) {}
  block(const block&) = delete;
  block& operator=(const block&) = delete;
  virtual ~block();

  /// Enters the block in the directory, in place of any that it overlaps.
  static void publish(const std::shared_ptr<block>& fresh);
  /// Any living block that shares a byte with this range.
  static std::shared_ptr<block> overlapping(std::uintptr_t begin, std::size_t size);
  /// Most programs make no deep copy, and their writes need no search.
  static bool any_exists() noexcept;

  bool contains(std::uintptr_t address) const noexcept { return address - begin_ < size_; }

  /// Keeps something, such as a block that this one points into, for this block's life.
  void keep(std::shared_ptr<void> needed);

  const std::uint64_t place;

 private:
  friend class block_finder;

  std::uintptr_t begin_;
  std::size_t size_;
  std::vector<std::shared_ptr<void>> needs_;
};

using block_list = std::vector<std::shared_ptr<block>>;

/// Finds the blocks around many addresses. It remembers the last block, or gap between blocks.
class block_finder {
 public:
  /// Null outside every block.
  const std::shared_ptr<block>& operator()(std::uintptr_t address) {
    if (address - begin_ >= size_) look_up(address);
    return found_;
  }

 private:
  void look_up(std::uintptr_t address);

  std::uintptr_t begin_ = 0;
  std::size_t size_ = 0;
  std::shared_ptr<block> found_;
};

/// The addresses between which all blocks lie.
struct block_bounds {
  static block_bounds now() noexcept;
  bool contains(std::uintptr_t address) const noexcept { return address - begin < size; }

  std::uintptr_t begin;
  std::size_t size;
};

/// What a `cbank::owned` has: a block, and a host copy of the roots that point into it.
class block_owner {
 public:
  block_owner(std::shared_ptr<block> memory, const cbank_objects& roots);
  block_owner(const block_owner&) = delete;
  block_owner& operator=(const block_owner&) = delete;
  ~block_owner();

  /// The device block whose owner's roots hold `source`, or null. Unlike the pointers in those
  /// roots, this still tells the block after CUDA has given its address to something else.
  static std::shared_ptr<block> origin_of(const void* source);

  const void* roots() const noexcept { return roots_.get(); }

 private:
  std::shared_ptr<block> memory_;
  std::size_t bytes_;
  aligned_bytes roots_;
};

}  // namespace cbank::runtime
