// Finds what refers to an address, and which functions can run, without decoding any code.
#pragma once

#include <map>
#include <queue>
#include <set>
#include <unordered_set>
#include <vector>

#include "binary/host/processor.hpp"
#include "binary/read_options.hpp"

namespace cbank::binary {

/// Ranges that do not overlap.
class range_set {
 public:
  explicit range_set(std::vector<address_range> ranges);

  std::span<const address_range> overlapping(address_range other) const;
  const address_range* around(std::uint64_t address) const;
  address_range hull() const;
  bool empty() const { return ranges_.empty(); }

 private:
  std::vector<address_range> ranges_;
};

template <class Visit>
void for_each_data_pointer(const host_image& host, Visit visit) {
  for (const auto& [place, target] : host.layout().pointers) visit(place, target);
  for (const host_region& data : host.layout().regions) {
    if (!data.may_hold_pointers) continue;
    for (std::size_t at = (0 - data.address) % 8; at + 8 <= data.bytes.size(); at += 8) {
      visit(data.address + at, load<std::uint64_t>(data.bytes, at));
    }
  }
}

/// For the start of each target, the places in code and data that may hold an address within it.
using reference_map = std::map<std::uint64_t, std::vector<std::uint64_t>>;

class reference_finder {
 public:
  reference_finder(const host_image& host, const range_set& targets)
      : host_(host), targets_(targets) {}

  void search_code(const host_function& code);
  void search_everywhere(const read_notice& notice);

  const reference_map& found() const { return found_; }
  /// The starts of the functions that have such places.
  std::set<std::uint64_t> functions() const;

 private:
  void note(std::uint64_t place, address_range named);

  const host_image& host_;
  const range_set& targets_;
  reference_map found_;
};

/// Tells which functions can run: those that are exported or that data points to, and whatever
/// those call or take the address of.
class liveness {
 public:
  /// The references that do not count: from the start of a function, to another.
  using reference_set = std::set<std::pair<std::uint64_t, std::uint64_t>>;

  liveness(const host_image& host, reference_set ignored, const read_notice& notice)
      : host_(host), ignored_(std::move(ignored)), notice_(notice) {}

  /// Searches only as far as the answer needs.
  bool is_live(std::uint64_t address);

 private:
  void reach(std::uint64_t address);

  const host_image& host_;
  reference_set ignored_;
  const read_notice& notice_;
  std::unordered_set<std::uint64_t> live_;  ///< Function starts.
  std::queue<host_function> pending_;       ///< Live, and not yet searched.
};

}  // namespace cbank::binary
