// Follows addresses and per-lane values through the device functions of an image, and the calls
// between them.
#pragma once

#include <functional>
#include <memory>

#include "binary/device/flow/observer.hpp"

namespace cbank::binary {

class follower {
 public:
  /// `lower` gives the steps of a function. It is asked at most twice for each.
  follower(std::size_t functions, std::function<routine(std::uint32_t)> lower,
           const use_recorder& recorder);

  /// Records what a function does with each variable, when nothing is known of its caller.
  void follow(std::uint32_t function, use_set& into);

 private:
  class pass;

  struct lowered {
    explicit lowered(routine steps) : code(std::move(steps)), blocks(code.steps) {}

    routine code;
    block_graph blocks;
    std::map<std::vector<value>, summary> by_arguments;
    std::optional<std::uint64_t> work;
    bool called = false;
    bool active = false;  ///< It is being followed, further up the stack.
  };

  lowered& lowered_form(std::uint32_t function);
  /// Null for a call that is recursive, too deep or past the budget.
  const summary* summarise(std::uint32_t function, const std::vector<value>& arguments);
  /// An estimate of the instructions that one thread runs in it and its callees.
  std::uint64_t work_of(std::uint32_t function, std::size_t depth);

  std::function<routine(std::uint32_t)> lower_;
  const use_recorder& recorder_;
  std::vector<std::unique_ptr<lowered>> functions_;
  arithmetic values_;
  std::size_t depth_ = 0;
  std::size_t spare_steps_;  ///< What following functions again, with other arguments, may cost.
};

}  // namespace cbank::binary
