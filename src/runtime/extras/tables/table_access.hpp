#pragma once

// Answers questions about a table as its kernels would, and changes its descriptor.

#include <memory_resource>
#include <vector>

#include "runtime/extras/extra_state.hpp"
#include "runtime/model/selection.hpp"

namespace cbank::runtime {

/// The descriptor after the work that is in the stream. If a graph may change it, this waits.
descriptor descriptor_after(const claimed& table, const queue& reader);

/// The descriptor after queued direct writes, and after the graphs that have run by now.
descriptor descriptor_now(const claimed& table, context& current);

/// Where a part of a constant, or a slice of a table, is read. This checks a slice's bounds.
CUdeviceptr address_to_read(const selection& source, const claimed& constant, const queue& reader);

/// The storage that a slice is written to. Where graphs may choose among several, the slice goes to
/// each.
void storage_to_write(const selection& slice, const claimed& table, const queue& writer,
                      std::pmr::vector<CUdeviceptr>& all);

/// Storage for a whole table of `bytes`. Empty if there is none, and the stream is capturing.
std::optional<CUdeviceptr> room_for(std::size_t bytes, const claimed& table, const queue& writer);

/// One write of a table's descriptor, from before its copies are queued until after. The caller
/// has the stream's turn.
class descriptor_write {
 public:
  descriptor_write(descriptor value, const claimed& table, const queue& writer);
  descriptor_write(const descriptor_write&) = delete;
  descriptor_write& operator=(const descriptor_write&) = delete;
  ~descriptor_write();

  /// Adds nothing if the copies hold the value already.
  void add_transfers(std::pmr::vector<transfer>& transfers) const;
  /// Call once they are queued.
  void finish();

 private:
  void end(event done) noexcept;

  descriptor value_;
  const claimed& table_;
  const queue& writer_;
  std::uint64_t stream_id_ = 0;
  bool open_ = false;  ///< `begin_write` has been called, and `end_write` not yet.
};

}  // namespace cbank::runtime
