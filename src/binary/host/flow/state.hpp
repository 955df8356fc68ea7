// What is known of the registers and the stack at one point of a host function.
#pragma once

#include <map>

#include "binary/host/flow/steps.hpp"
#include "binary/host/flow/trace.hpp"

namespace cbank::binary::host {

/// The sum of two values. Of two that may be pointers, the less likely one counts as an index.
value add(const value& a, const value& b);

/// A result that is no address.
value derive(const value& a, const value& b);

/// Joins values where paths meet, and keeps the sets of what they may be.
class joiner {
 public:
  explicit joiner(std::vector<std::vector<value>>& choices) : choices_(choices) {}

  /// `in_loop`: `second` comes round from the end of a loop that `first` enters.
  value join(const value& first, const value& second, bool in_loop);

 private:
  std::uint16_t merge(const value& kept, const value& lost, bool lost_differs);

  std::vector<std::vector<value>>& choices_;
  std::map<std::vector<value>, std::uint16_t> numbers_;
};

struct state {
  std::array<value, register_count + 1> registers = {};  ///< `none` stays unknown.
  std::vector<slot> frame = {};                          ///< Sorted and disjoint.

  static state at_entry(const convention& rules);

  value load(std::int64_t offset, std::uint32_t size) const;
  /// Returns false if the frame is too full to keep the value.
  bool store(std::int64_t offset, std::uint32_t size, const value& held);
  /// Something at or after `offset` now depends on these inputs.
  void taint(std::int64_t offset, input_set inputs);
  /// What has no slot shortly after `offset` now has the inputs of the slot there.
  void note_object(std::int64_t offset);

  void absorb(const state& other, joiner& values, bool in_loop);

  bool operator==(const state&) const = default;
};

}  // namespace cbank::binary::host
