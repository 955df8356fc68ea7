#pragma once

#include <condition_variable>
#include <memory>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "runtime/base/scratch.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/resolve.hpp"
#include "runtime/cuda/table_storage.hpp"
#include "runtime/links/block.hpp"
#include "runtime/registry/record.hpp"

namespace cbank::runtime::cuda {

struct lease_state {
  std::condition_variable released;
  std::size_t waiting = 0;
  bool waking = false;     ///< A waiter has been told, and has not looked yet.
  std::thread::id holder;  ///< No thread while the constant is free.
  CUstream stream = nullptr;
  event done;                            ///< Recorded after the last holder's work.
  std::optional<std::uint64_t> done_on;  ///< That stream's id. A handle may be given out again.
  bool unrecorded = false;               ///< The last holder failed to record `done`.
};

/// One constant in one context. Its mutex guards all of it.
struct residence : place_state {
  std::uint64_t version = 0;  ///< The record's, when `copies` was resolved.
  std::uint64_t generation = 0;
  std::vector<device_copy> copies;
  bool written = false;
  table_storage table;
  block_holds holds;
  lease_state lease;
};

std::shared_ptr<residence> residence_of(record& constant, const context& where);

/// Locks constants in the current context, with every copy resolved, and those that arrived since
/// the last write filled from a sibling.
class claim {
 public:
  /// `constants` are distinct and sorted by address, the one order in which any call locks.
  claim(std::span<record* const> constants, context& current, bool capturing, scratch& room);
  claim(const claim&) = delete;
  claim& operator=(const claim&) = delete;
  ~claim();

  residence& operator[](std::size_t index) const { return *states_[index]; }

 private:
  void unlock() noexcept;

  std::pmr::vector<std::shared_ptr<residence>> states_;
  std::size_t locked_ = 0;
};

/// The same for one constant.
class single_claim {
 public:
  single_claim(record& constant, context& current, bool capturing)
      : constant_(&constant), claim_({&constant_, 1}, current, capturing, room_) {}

  residence& operator*() const { return claim_[0]; }
  residence* operator->() const { return &claim_[0]; }

 private:
  record* constant_;
  scratch room_;
  claim claim_;
};

/// Fills the late copies of every written constant, if any library has been loaded since the last
/// time. A constant that fails reports it at its own next use.
void catch_up(context& current);

}  // namespace cbank::runtime::cuda
