#pragma once

// The interface that host values and device values share.

#include <cbank/detail/abi.hpp>

#include <span>

#include "runtime/extras/deep_copies/block.hpp"
#include "runtime/extras/update.hpp"

namespace cbank::runtime {

/// Where values live: the host, or CUDA devices. Arguments have been checked as far as they can be
/// without knowing a table's length.
class store {
 public:
  virtual ~store() = default;

  /// `updates` are in the order of `sort_and_check`. A refused call writes nothing.
  virtual void write(std::span<const update> updates, cbank_where to) = 0;
  /// Waits for earlier writes. `source` is a slice if it is in a table.
  virtual void read(const selection& source, void* out, cbank_where from) = 0;
  /// Entries in a table once earlier writes have landed.
  virtual std::size_t length(record& table, cbank_where from) = 0;
  /// Entries in a table now, counting queued writes, without waiting for a stream.
  virtual std::size_t last_length(record& table) = 0;
  /// The same, or the length that a graph would give it if that is more.
  virtual std::size_t greatest_length(record& table) = 0;
  virtual void reserve(record& table, std::size_t bytes, cbank_where to) = 0;
  virtual void release(record& table, cbank_where to) = 0;
  /// Frees a table's storage everywhere, before the table ends.
  virtual void discard(record&) {}
  /// Frees all that the runtime has there, before the runtime is unloaded.
  virtual void close() {}
  virtual std::unique_ptr<block_owner> deep_copy(const cbank_objects& roots, cbank_where to) = 0;
};

store& host_store();
/// Frees the host value of a constant whose last declaration has gone.
void drop_host_value(record& constant);

/// Null in a library that was built without the CUDA toolkit.
store* device_store();

/// The capacity to ask for when a table needs `bytes`. Growing by half bounds the outgrown storage,
/// which is kept, at twice the last capacity, and so all of it at 4.5 times `bytes`.
constexpr std::size_t grown_capacity(std::size_t capacity, std::size_t bytes) {
  return bytes > capacity + capacity / 2 ? bytes : capacity + capacity / 2;
}

}  // namespace cbank::runtime
