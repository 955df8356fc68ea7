// The basic blocks of a routine, and how often each runs: always, perhaps, or again and again.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "binary/device/flow/steps.hpp"

namespace cbank::binary {

class block_graph {
 public:
  explicit block_graph(std::span<const step> steps);

  std::size_t size() const { return starts_.size() - 1; }
  /// Whether it has more blocks than are followed. Then each counts as avoidable, and in no loop.
  bool too_large() const;

  std::span<const step> steps_of(std::size_t block) const {
    return steps_.subspan(starts_[block], starts_[block + 1] - starts_[block]);
  }
  std::size_t block_of(const step& step) const {
    return block_at(static_cast<std::size_t>(&step - steps_.data()));
  }

  /// The n-th block that can run after this one, or nothing.
  std::optional<std::size_t> successor(std::size_t block, std::size_t n) const;

  /// Whether it is in a loop, or in code that a loop calls.
  bool repeats(std::size_t block);
  /// Whether some path from the entry ends without it.
  bool is_avoidable(std::size_t block);
  bool is_reachable(std::size_t block);

 private:
  std::size_t block_at(std::size_t index) const;
  /// Marks all that `from` leads to, without passing a block that is marked already.
  void mark(std::size_t from, std::vector<bool>& marked) const;
  void find_loops();

  std::span<const step> steps_;
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> orphans_;  ///< Blocks that no direct jump enters.
  // These are found when first asked for.
  std::vector<bool> repeats_;
  std::vector<bool> reachable_;
  std::vector<std::optional<bool>> avoidable_;
};

}  // namespace cbank::binary
