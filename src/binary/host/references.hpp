// Finds what refers to an address by looking at bytes, without decoding: a large library has a
// hundred megabytes of code. Chance can add a reference, but none is missed.
#pragma once

#include <functional>
#include <map>
#include <queue>
#include <span>
#include <unordered_set>
#include <vector>

#include "binary/host/image.hpp"
#include "binary/read_options.hpp"

namespace cbank::binary {

/// For each target, the places in code and data that hold its address.
using reference_map = std::map<std::uint64_t, std::vector<std::uint64_t>>;

class reference_finder {
 public:
  reference_finder(const host_image& host, std::vector<std::uint64_t> targets);

  void search_code(std::uint64_t address, byte_view code);
  void search_everywhere(const read_notice& notice);

  const reference_map& found() const { return found_; }
  reference_map take() && { return std::move(found_); }

 private:
  void note(std::uint64_t place, std::uint64_t target);

  const host_image& host_;
  std::vector<std::uint64_t> targets_;  ///< Sorted.
  reference_map found_;
};

/// Tells which functions can run: those that are exported or that data points to, and whatever
/// those call or take the address of.
class liveness {
 public:
  /// References made by the instructions at `ignored`, which is sorted, do not count.
  liveness(const host_image& host, std::span<const std::uint64_t> ignored,
           const read_notice& notice);

  /// Searches only as far as the answer needs.
  bool is_live(std::uint64_t address);

 private:
  void reach(std::uint64_t address);

  const host_image& host_;
  std::span<const std::uint64_t> ignored_;
  const read_notice& notice_;
  std::unordered_set<std::uint64_t> live_;  ///< Function starts.
  std::queue<host_function> pending_;       ///< Live, and not yet searched.
};

}  // namespace cbank::binary
