#pragma once

// Writes to one context, in two steps: all that can be refused comes before any copy.

#include <optional>
#include <span>
#include <vector>

#include "runtime/copies/residence.hpp"
#include "runtime/extras/update.hpp"
#include "runtime/streams/queue.hpp"

namespace cbank::runtime {

class upload {
 public:
  /// Resolves, checks and allocates, and changes no value. It keeps the stream's turn.
  upload(std::span<const update> updates, const queue& target);

  /// Sources are host memory, which is read before this returns.
  void submit() { run(true); }
  /// For one write, not of a whole table, from pinned or device memory.
  void submit_in_stream_order() { run(false); }

 private:
  struct step {
    const update* write;
    const claimed* constant;
    std::size_t first_storage;  ///< Its entries in `storage_`, if it is in a table.
    std::size_t storage_count;
  };

  void prepare(step& next);
  void add_transfers(const step& next, std::pmr::vector<transfer>& transfers) const;
  void copy(bool read_now);
  void run(bool read_now);
  void give_blocks_to_graph() const;
  void note_graph() const;

  const queue& target_;
  scratch room_;
  std::pmr::vector<claimed> constants_;
  turn turn_;
  std::pmr::vector<step> steps_;
  std::pmr::vector<CUdeviceptr> storage_;
};

/// The commonest write by a shorter way: plain bytes, to a constant with one copy, on a stream that
/// has a ring. False if it is another, and then nothing is written.
bool try_short_upload(const update& write, const queue& target);

}  // namespace cbank::runtime
