#pragma once

// Gives a launch the load that has its owners' values.

#include <functional>

#include "runtime/owners/choice.hpp"
#include "runtime/owners/kernels.hpp"

namespace cbank::runtime {

struct launch_call {
  const void* name;  ///< A stub or a handle.
  CUstream stream;   ///< Never null.
  void** arguments;
  bool is_by_driver;  ///< Then a bank's handle keeps its bank outside every scope.
};

/// `perform` makes the launch, and throws if CUDA refuses it.
void route_launch(const launch_call& call,
                  const std::function<void(const kernel_target&)>& perform);

/// While it lives, the modules that it has taken get no owners. Take no lock of the runtime then.
class unrouted {
 public:
  explicit unrouted(scratch& room) : taken_(room) {}
  unrouted(const unrouted&) = delete;
  unrouted& operator=(const unrouted&) = delete;
  ~unrouted() {
    for (module* code : taken_) --code->unrouted;
  }

  /// False if the module has owners.
  bool take(module& code) {
    if (code.has_owners) return false;
    taken_.push_back(&code);
    ++code.unrouted;
    return !code.has_owners;
  }

 private:
  std::pmr::vector<module*> taken_;
};

/// The queue for a launch. CUDA runs a graph in its stream's context, whichever is current.
class launch_queue {
 public:
  /// With `may_cross` false, a stream of another context is refused.
  launch_queue(binding bound, CUstream stream, bool may_cross);

  const queue& operator*() const noexcept { return *on_; }
  const queue* operator->() const noexcept { return &*on_; }

 private:
  std::optional<context_scope> elsewhere_;
  std::optional<queue> on_;
};

/// Refuses a load that the call is bound to, if a stored pointer leads into another.
void require_pointers_fit(ledger& books, const need& wanted);

}  // namespace cbank::runtime
