#include "runtime/cuda/residence.hpp"

#include <algorithm>

#include "runtime/registry/registry.hpp"

namespace cbank::runtime::cuda {
namespace {

void fill_late_copies(const record& constant, residence& state, std::span<const device_copy> copies,
                      context& current, bool capturing) {
  const auto is_old = [&](const device_copy& copy) {
    return std::ranges::binary_search(state.copies, copy.serial, {}, &device_copy::serial);
  };
  if (std::ranges::all_of(copies, is_old)) return;
  const auto sibling = std::ranges::find_if(copies, is_old);
  if (sibling == copies.end() && !constant.is_table()) {
    state.written = false;  // The value went with the last library that held it.
    return;
  }
  if (capturing) {
    fail(errc::capture,
         "a library that was loaded since the last write has a copy to fill. Call cbank::preload "
         "before the capture");
  }
  const descriptor table = state.table.current();
  const CUdeviceptr source = sibling != copies.end() ? sibling->address : unified(&table);
  const relaxed_capture relaxed;
  // Any stream may still hold a write to the sibling. This is the new module's first use, where
  // CUDA itself may wait for the whole context.
  driver().wait_for_context();
  for (const device_copy& copy : copies) {
    if (!is_old(copy)) driver().copy(copy.address, source, constant.size, current.own_stream());
  }
  driver().wait_for_stream(current.own_stream());
  if (sibling == copies.end()) state.table.doubt_banks();
}

void refresh(const record& constant, residence& state, context& current, bool capturing) {
  resolution found = resolve(constant, current);
  const std::scoped_lock lock(state.mutex);
  // A library that closes from now on waits for this lock before its copies go.
  if (found.version != constant.version || found.version == state.version) return;
  if (state.generation != constant.generation) {
    state.generation = constant.generation;
    state.written = false;
    state.table.restart();
  }
  if (state.written) fill_late_copies(constant, state, found.copies, current, capturing);
  state.copies = std::move(found.copies);
  state.version = found.version;
}

}  // namespace

std::shared_ptr<residence> residence_of(record& constant, const context& where) {
  std::shared_ptr<place_state> state = find_state(constant, where.id);
  if (state == nullptr) {
    state = std::make_shared<residence>();
    state->place = where.id;
    state = add_state(constant, std::move(state));
  }
  return std::static_pointer_cast<residence>(std::move(state));
}

claim::claim(std::span<record* const> constants, context& current, bool capturing, scratch& room)
    : states_(room) {
  states_.reserve(constants.size());
  for (record* constant : constants) states_.push_back(residence_of(*constant, current));
  while (locked_ < states_.size()) {
    const record& constant = *constants[locked_];
    residence& state = *states_[locked_];
    state.mutex.lock();
    ++locked_;
    if (state.version == constant.version) continue;
    // Resolving takes the loader's lock, whose holder may be waiting for one of these.
    const std::size_t stale = locked_ - 1;
    unlock();
    for (std::size_t i = stale; i < constants.size(); ++i) {
      about(*constants[i], [&] { refresh(*constants[i], *states_[i], current, capturing); });
    }
  }
}

claim::~claim() { unlock(); }

void claim::unlock() noexcept {
  while (locked_ > 0) states_[--locked_]->mutex.unlock();
}

void catch_up(context& current) {
  const std::uint64_t arrivals = registry::instance().arrivals();
  if (current.arrivals.load(std::memory_order_acquire) == arrivals) return;
  for (record* constant : registry::instance().loaded()) {
    if (find_state(*constant, current.id) == nullptr) continue;
    try {
      const single_claim refreshed(*constant, current, false);
    } catch (const failure&) {
      continue;
    }
  }
  current.arrivals.store(arrivals, std::memory_order_release);
}

}  // namespace cbank::runtime::cuda
