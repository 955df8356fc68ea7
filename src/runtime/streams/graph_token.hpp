#pragma once

// Whether a graph that captured something still exists.

#include <chrono>
#include <memory>
#include <thread>

namespace cbank::runtime {

/// Tells whether any of some graphs still exists. CUDA ends a graph after its last launch has run.
class graph_token {
 public:
  /// The graph must keep the result.
  std::shared_ptr<void> join() {
    std::shared_ptr<void> shared = graphs_.lock();
    if (shared == nullptr) graphs_ = shared = std::make_shared<char>();
    return shared;
  }

  bool has_graphs() const noexcept { return !graphs_.expired(); }

  /// Before a refusal: CUDA tells of a graph's end on a thread of its own, a moment later.
  bool has_graphs_after_grace() const {
    for (int tries = 0; tries < 200 && has_graphs(); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return has_graphs();
  }

 private:
  std::weak_ptr<void> graphs_;
};

}  // namespace cbank::runtime
