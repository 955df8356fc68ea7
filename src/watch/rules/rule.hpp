// What the analysis tells each rule.
#pragma once

#include "watch/model/catalogue.hpp"
#include "watch/model/clock.hpp"

namespace cbank::watch {

/// A launch or an upload, placed in the order of all work.
struct access {
  const actor& who;
  position follows;  ///< Without its own stamp.
  stamp when;
  const operation& step;
  bool first_replay = false;  ///< It is a node of a graph that has not run before.
};

/// Something that judges the accesses of one process, in the order of their submission.
class rule {
 public:
  rule() = default;
  rule(const rule&) = delete;
  rule& operator=(const rule&) = delete;
  virtual ~rule() = default;

  virtual void on_upload(const access& /*upload*/, const copy& /*target*/,
                         const variable_write& /*write*/) {}
  virtual void on_use(const access& /*launch*/, const kernel_use& /*use*/) {}
  /// The copy is about to be unloaded, or the process has ended.
  virtual void on_unload(const copy& /*target*/) {}
  virtual void on_thread_end(id /*thread*/) {}
};

/// Whether the kernel may read any of `bytes` at a fixed offset.
inline bool reads_fixed(const variable_use& use, byte_range bytes) {
  const auto first = std::ranges::upper_bound(use.fixed, bytes.begin, {}, &byte_range::end);
  return first != use.fixed.end() && first->overlaps(bytes);
}

/// Whether the kernel likely reads this variable, and may read any of `bytes` in it.
inline bool may_read(const variable_use& use, byte_range bytes) {
  return use.read >= certainty::likely && (use.indexed || reads_fixed(use, bytes));
}

/// Whether the kernel's use of `bytes` depends on a test of parameters or constants.
inline bool is_guarded(const variable_use& use, byte_range bytes) {
  const auto first = std::ranges::upper_bound(use.guarded, bytes.begin, {}, &byte_range::end);
  return first != use.guarded.end() && first->within(bytes) == bytes;
}

}  // namespace cbank::watch
