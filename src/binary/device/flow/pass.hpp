// A forward data-flow analysis of one function, for one set of arguments. Each block's entry state
// is the join of its predecessors' exits, iterated until nothing changes; one more pass over the
// settled states records the accesses. A routine that is too large or too slow to settle counts as
// losing every address that it takes or is given.
#pragma once

#include "binary/device/flow/follow.hpp"

namespace cbank::binary {

class follower::pass {
 public:
  pass(follower& owner, std::uint32_t function, const std::vector<value>& arguments);

  summary run();

 private:
  using state = std::vector<value>;

  state entry_state() const;
  /// The callee's summary, if the call can be followed.
  const summary* callee_of(const call_site& call, const state& registers);
  /// Gives `write` each register that the step writes, and its value.
  template <class Write>
  void for_results(const step& step, const state& registers, Write write);
  void execute(const step& step, state& registers);
  void see(const step& step, const state& registers);
  bool absorb(state& entry, const state& exit, arithmetic::meeting cause);
  bool follow_unordered();
  bool follow_in_order();

  follower& owner_;
  lowered& form_;
  const routine& code_;
  const std::vector<value>& arguments_;
  bool given_addresses_;
  summary found_;
  observer watch_;
};

}  // namespace cbank::binary
