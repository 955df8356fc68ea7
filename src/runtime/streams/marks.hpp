#pragma once

// Places in streams, for work that later work must follow. A stream may be destroyed at any time,
// so its event is recorded at once, and not when another stream first needs it.

#include <atomic>
#include <memory>
#include <memory_resource>
#include <vector>

#include "runtime/streams/queue.hpp"

namespace cbank::runtime {

/// In place of a stream's id: only the marks that have passed precede it. That no stream has this
/// id rests on experiment.
constexpr std::uint64_t no_stream = 0;

struct mark {
  /// Whether work on that stream is known to come after it.
  bool precedes(std::uint64_t other) const noexcept { return stream == other || has_passed; }

  std::uint64_t stream = ~std::uint64_t{0};  ///< Its id.
  event done;
  bool is_lost = false;  ///< It could not be recorded. To follow it, wait for the context.
  std::atomic<bool> has_passed{false};
};

using mark_ref = std::shared_ptr<mark>;
using mark_list = std::pmr::vector<mark_ref>;

/// Returns a mark that is ready to record. It reuses `spare` if nothing else refers to that.
mark_ref prepare_mark(const queue& on, mark_ref spare = nullptr);
/// Returns CUDA's status. The mark is usable either way.
CUresult record_mark(mark& place, const queue& on) noexcept;
/// The same where `prepare_mark` may have failed, and left `place` null.
CUresult record_or_lose(mark_ref& place, const queue& on) noexcept;
/// Throws for a status of `record_mark` that is no success.
void require_recorded(CUresult status);

/// Asks CUDA which have passed, and does not wait.
void poll(const mark_list& marks);
/// Orders the stream's later work after the mark.
void follow(mark& place, const queue& on);
/// Keeps `what` until the mark has passed.
void keep_until(const mark_ref& place, const queue& on, std::shared_ptr<const void> what);

/// The last marks of some streams. Its user locks it, and no function here calls CUDA.
class mark_set {
 public:
  bool has(std::uint64_t stream) const noexcept;
  bool precede(std::uint64_t stream) const noexcept;
  /// Adds those that are not known to precede the stream.
  void list_open(std::uint64_t stream, mark_list& open) const;

  /// Removes the marks that precede the stream, and returns the stream's own if there was one. The
  /// caller then adds a later one.
  mark_ref take(std::uint64_t stream) noexcept;
  /// Returns true if there are so many now that the caller should poll them.
  bool add(mark_ref later);
  void clear() noexcept { marks_.clear(); }

 private:
  std::vector<mark_ref> marks_;
  std::size_t since_poll_ = 0;
};

}  // namespace cbank::runtime
