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

  /// CUDA tells of a graph's end on a thread of its own, a moment later. The default is for a call
  /// that would otherwise fail.
  bool has_graphs_after_grace(
      std::chrono::milliseconds grace = std::chrono::milliseconds(200)) const {
    const auto end = std::chrono::steady_clock::now() + grace;
    while (has_graphs() && std::chrono::steady_clock::now() < end) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    return has_graphs();
  }

 private:
  std::weak_ptr<void> graphs_;
};

}  // namespace cbank::runtime
