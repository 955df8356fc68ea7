#pragma once

// Gives a launch the load that has its owners' values.

#include "runtime/owners/choice.hpp"
#include "runtime/owners/kernels.hpp"

namespace cbank::runtime {

struct launch_call {
  const void* name;  ///< A stub or a handle.
  CUstream stream;   ///< Never null.
  void** arguments;
  bool is_by_driver;  ///< If so, a handle taken in a bank uses it even outside its scope.
};

void route_launch(const launch_call& call, const launcher& perform);

/// False for an invalid stream, which the program's own call will then report.
bool is_being_captured(CUstream stream);

/// While it lives, a module that has no owners gets none. Take no lock of the runtime then.
class unrouted {
 public:
  explicit unrouted(module& code) noexcept : code_(code.has_owners ? nullptr : &code) {
    if (code_ != nullptr) ++code_->unrouted;
  }
  unrouted(const unrouted&) = delete;
  unrouted& operator=(const unrouted&) = delete;
  ~unrouted() {
    if (code_ != nullptr) --code_->unrouted;
  }

  /// False if the module has owners.
  explicit operator bool() const noexcept { return code_ != nullptr && !code_->has_owners; }

 private:
  module* code_;
};

/// Runs `work` and returns true, unless the module of one of the items has owners.
template <class Item, class Module, class Work>
bool run_unrouted(std::span<Item> items, const Module& module_of, const Work& work) {
  if (items.empty()) return work(), true;
  const unrouted plain(*module_of(items.front()));
  return plain && run_unrouted(items.subspan(1), module_of, work);
}

/// The queue for a launch. CUDA runs a graph in its stream's context, whichever is current.
class launch_queue {
 public:
  /// With `may_cross` false, a stream of another context is refused.
  launch_queue(binding bound, CUstream stream, bool may_cross)
      : on_(may_cross ? enter_context_of(stream, bound) : bound, stream) {}

  const queue& operator*() const noexcept { return on_; }
  const queue* operator->() const noexcept { return &on_; }

 private:
  binding enter_context_of(CUstream stream, binding bound);

  std::optional<context_scope> elsewhere_;
  queue on_;
};

/// Refuses a load that the call is bound to, if a stored pointer leads into another.
void require_pointers_fit(ledger& books, const need& wanted);

}  // namespace cbank::runtime
