#pragma once

#include "watch/model/catalogue.hpp"
#include "watch/model/ordering.hpp"

namespace cbank::watch {

/// A launch or an upload, placed in the order of all work.
struct access {
  const actor& who;
  const clock& follows;  ///< Without its own stamp.
  stamp when;
};

/// Something that judges the accesses of one process, in the order of their submission.
class rule {
 public:
  rule() = default;
  rule(const rule&) = delete;
  rule& operator=(const rule&) = delete;
  virtual ~rule() = default;

  virtual void on_upload(const access& upload, const copy& target, const variable_write& write) = 0;
  virtual void on_use(const access& launch, const kernel_use& use) = 0;
  /// The copy is about to be unloaded, or the process has ended.
  virtual void on_unload(const copy& target) = 0;
  virtual void on_thread_end(id /*thread*/) {}
};

/// Whether the kernel may read any of `bytes` at a fixed offset.
inline bool reads_fixed(const variable_use& use, byte_range bytes) {
  const auto first = std::ranges::upper_bound(use.fixed, bytes.begin, {}, &byte_range::end);
  return first != use.fixed.end() && first->overlaps(bytes);
}

}  // namespace cbank::watch
