#pragma once

// The memory behind a deep copy, and who keeps it alive.

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/base/aligned_bytes.hpp"
#include "runtime/links/interval_set.hpp"
#include "runtime/registry/selection.hpp"

namespace cbank::runtime {

/// Each store derives the kind that owns its memory. No destructor calls CUDA.
class block {
 public:
  block(std::uint64_t where, std::uintptr_t begin, std::size_t size) noexcept
      : place(where), begin_(begin), size_(size) {}
  block(const block&) = delete;
  block& operator=(const block&) = delete;
  virtual ~block();

  /// Lets `containing` find the block.
  static void publish(const std::shared_ptr<block>& fresh);
  static std::shared_ptr<block> containing(std::uintptr_t address);
  /// Forgets a place's blocks: it has ended, and their addresses may be given out again.
  static void forget(std::uint64_t ended);

  bool contains(std::uintptr_t address) const noexcept { return address - begin_ < size_; }

  const std::uint64_t place;
  std::vector<std::shared_ptr<block>> needs;  ///< Earlier blocks that this one points into.

 private:
  std::uintptr_t begin_;
  std::size_t size_;
};

using block_list = std::vector<std::shared_ptr<block>>;

/// Adds the block around `address` to `list`, if there is one and it is not there yet.
/// Returns that block, or null.
const block* note_block(block_list& list, std::uintptr_t address);

/// The blocks that one constant points into, in one place.
class block_holds {
 public:
  bool empty() const noexcept { return holds_.empty(); }

  /// Records a write whose pointers lead into `blocks`, and moves to `dropped` the blocks that the
  /// constant has thereby stopped pointing into. `graph` lives as long as a graph that captured the
  /// write: until it ends, the write can come back.
  void overwrite(const update& write, const block_list& blocks, const std::shared_ptr<void>& graph,
                 block_list& dropped);
  void clear() noexcept { holds_.clear(); }

 private:
  struct hold {
    std::shared_ptr<block> held;
    interval_set bytes;
    std::vector<std::weak_ptr<void>> graphs;
  };

  std::vector<hold> holds_;
};

/// What `deep_copy` made.
struct copied_graph {
  std::shared_ptr<block> memory;
  aligned_bytes roots;
};

aligned_bytes copy_roots(const std::byte* patched, const cbank_objects& roots);

}  // namespace cbank::runtime
