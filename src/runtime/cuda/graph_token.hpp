#pragma once

#include <memory>

namespace cbank::runtime::cuda {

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

 private:
  std::weak_ptr<void> graphs_;
};

}  // namespace cbank::runtime::cuda
