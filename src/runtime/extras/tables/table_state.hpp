#pragma once

// What a table's descriptor in one context may be.
//
// The descriptor that kernels read is the only truth about a table's length and storage. The
// runtime sees its own direct writes to it, but not the launches of graphs that captured one. So
// this lists the possibilities. Where they agree on a question, they answer it; where they do not,
// table_access.cpp asks the device.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/model/record.hpp"
#include "runtime/streams/graph_token.hpp"
#include "runtime/streams/pool.hpp"

namespace cbank::runtime {

class table_state {
 public:
  /// Some storage, and the lengths that the table may have while it is there.
  struct possibility {
    std::uintptr_t storage;
    std::size_t shortest;
    std::size_t longest;
  };

  /// The last direct write, which may still be queued.
  descriptor last() const noexcept { return last_; }
  /// Whether a graph may have left, or may leave, anything else.
  bool graphs_differ() const noexcept;
  /// Whether every copy holds `last` once queued work has run.
  bool is_certain() const noexcept { return settled_ && !graphs_differ(); }
  /// One for each storage, the newest last.
  std::vector<possibility> possibilities() const;
  std::size_t greatest_length() const noexcept;

  /// Notes a captured write. The graph must keep the result.
  std::shared_ptr<void> capture(descriptor written, std::uint64_t capture_id);
  /// What a capture that is under way has written so far.
  std::optional<descriptor> written_by(std::uint64_t capture_id) const noexcept;

  /// Whether every copy holds `wanted` now, and will whatever is queued. It may ask CUDA.
  bool holds(descriptor wanted);
  /// Call when `holds` is false. Returns whether work on `stream` needs `wanted` written, and then
  /// `end_write` must follow.
  bool begin_write(descriptor wanted, std::uint64_t stream);
  /// `done` was recorded after the write, and is empty if that failed.
  void end_write(descriptor written, std::uint64_t stream, event done) noexcept;
  /// Asks CUDA, without waiting, whether a direct write has yet to run.
  bool has_queued_write();

  /// Something else has written the copies.
  void mark_unsettled() noexcept { settled_ = false; }
  /// The table is empty, and no graph counts any more. The copies have yet to say so.
  void clear() noexcept;

 private:
  struct graph_write {
    possibility leaves;
    graph_token graphs;
  };
  /// The last write on one stream, until it is known to have run.
  struct queued_write {
    std::uint64_t stream;
    descriptor value;
    event done;
  };

  descriptor last_;
  /// False at first, so that even an empty table's first `set` is a write that `cbank run` sees.
  bool settled_ = false;
  bool landed_ = false;     ///< Some write of `last_` has run.
  bool contested_ = false;  ///< A write of another value may run after the latest one.
  std::size_t writers_ = 0;
  descriptor latest_begun_;
  std::vector<queued_write> queued_;
  std::vector<graph_write> captured_;  ///< One for each storage.
  std::optional<std::uint64_t> capture_id_;
  descriptor capture_wrote_;
};

}  // namespace cbank::runtime
