#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/cuda/queue.hpp"
#include "runtime/cuda/residence.hpp"
#include "runtime/registry/selection.hpp"

namespace cbank::runtime::cuda {

/// Writes to one context, in two steps: all that can be refused comes before any copy.
class upload {
 public:
  /// Resolves, checks and allocates, and changes no value. The constants stay locked.
  upload(std::span<const update> updates, const queue& target);

  /// Sources are host memory, which is read before this returns.
  void submit() { run(true); }
  /// For one write, not of a whole table, from pinned or device memory.
  void submit_in_stream_order() { run(false); }

 private:
  struct step {
    const update* write;
    residence* state;
    descriptor table;  ///< After the write.
    block_list blocks;
  };

  void prepare(step& next) const;
  void run(bool read_now);
  void add_transfers(const step& next, std::pmr::vector<transfer>& transfers) const;

  const queue& target_;
  scratch room_;
  std::pmr::vector<record*> constants_;
  claim claim_;
  std::pmr::vector<step> steps_;
};

/// Adds a write of `value`, which must outlive the transfers, to every copy of a table.
void publish(const descriptor& value, residence& table, bool capturing,
             std::pmr::vector<transfer>& transfers);

}  // namespace cbank::runtime::cuda
