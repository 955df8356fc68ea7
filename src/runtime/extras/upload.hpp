#pragma once

// Writes to shared constants in one context, in two steps: all that can be refused comes before any
// copy.

#include <span>
#include <vector>

#include "runtime/base/scratch.hpp"
#include "runtime/copies/residence.hpp"
#include "runtime/extras/update.hpp"
#include "runtime/streams/queue.hpp"

namespace cbank::runtime {

class upload {
 public:
  /// Resolves, checks and allocates, and changes no value. It keeps the stream's turn.
  upload(std::span<const update> updates, const queue& target);

  /// Whether another thread has named one of the constants. Then it must not be submitted.
  bool has_owners() const noexcept;

  /// With `read_now`, sources are host memory, which is read before this returns. Without, there is
  /// one write, not of a whole table, from pinned or device memory.
  void submit(bool read_now);

 private:
  struct step {
    const update* write;
    const claimed* constant;
    std::size_t first_storage;  ///< Its entries in `storage_`, if it is in a table.
    std::size_t storage_count;
  };

  void prepare(step& part);
  void add_transfers(const step& part, std::pmr::vector<transfer>& transfers) const;
  void copy(bool read_now);
  void note_graph() const;

  const queue& target_;
  scratch room_;
  std::pmr::vector<claimed> constants_;
  turn turn_;
  std::pmr::vector<step> steps_;
  std::pmr::vector<CUdeviceptr> storage_;
};

/// Keeps the deep copies that a captured write points into, for as long as the constant may.
void give_blocks_to_graph(const update& write, const queue& target);

/// The commonest write by a shorter way: plain bytes, to a constant with one copy, on a stream that
/// has a ring. False if it is another, and then nothing is written.
bool try_short_upload(const update& write, const queue& target);

}  // namespace cbank::runtime
