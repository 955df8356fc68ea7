#include "runtime/cuda/residence.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "runtime/base/process.hpp"
#include "runtime/cuda/lease.hpp"
#include "runtime/cuda/overlay.hpp"
#include "runtime/registry/clashes.hpp"
#include "runtime/registry/registry.hpp"

namespace cbank::runtime::cuda {
namespace {

using snapshots = std::vector<std::weak_ptr<const copy_list>>;

/// Lists a snapshot that calls may still be using. `state` is locked.
void remember(residence& state, const std::shared_ptr<const copy_list>& snapshot) {
  std::erase_if(state.older, [](const auto& one) { return one.expired(); });
  state.older.push_back(snapshot);
}

/// The snapshots that calls have taken so far; later calls get another. `state` is locked.
snapshots take_users(residence& state) {
  remember(state, state.copies);
  state.copies = std::make_shared<copy_list>(*state.copies);
  return state.older;
}

/// Waiting is rare, and polling spares every other call a second lock.
void wait_for(const snapshots& users) {
  for (const auto& one : users) {
    while (one.lock() != nullptr) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

/// Returns false if no copy had a value to give. Called and left with `lock` held.
bool fill_late_copies(const record& constant, residence& state, std::unique_lock<std::mutex>& lock,
                      const copy_list& all, context& current, bool capturing) {
  std::optional<CUdeviceptr> sibling;
  std::vector<CUdeviceptr> late;
  for (const device_copy& copy : all) {
    if (std::ranges::binary_search(*state.copies, copy.serial, {}, &device_copy::serial)) {
      sibling = sibling.value_or(copy.address);
    } else {
      late.push_back(copy.address);
    }
  }
  if (late.empty()) return true;
  if (!sibling && !constant.is_table()) return false;
  if (capturing) {
    fail(errc::capture,
         "a library that was loaded since the last write has a copy to fill. Call cbank::preload "
         "before the capture");
  }
  const snapshots writers = take_users(state);
  // A snapshot of this call's own, so that a library that closes meanwhile waits just for the fill.
  const auto in_use = std::make_shared<const copy_list>(all);
  remember(state, in_use);
  state.filling = true;
  lock.unlock();
  const auto finish = [&] {
    lock.lock();
    state.filling = false;
    state.filled.notify_all();
  };
  try {
    wait_for(writers);
    lock.lock();
    const descriptor table = state.table.last();
    lock.unlock();
    // Any stream may still hold a write to the sibling. This is the new module's first use, where
    // CUDA itself may wait for the whole context.
    wait_for_context();
    const relaxed_capture relaxed;
    for (const CUdeviceptr copy : late) {
      driver().copy(copy, sibling.value_or(unified(&table)), constant.size, current.own_stream());
    }
    driver().wait_for_stream(current.own_stream());
  } catch (...) {
    finish();
    throw;
  }
  finish();
  if (!sibling) state.table.doubt();
  return true;
}

void refresh(const record& constant, residence& state, context& current, bool capturing) {
  if (!state.banked_shadows.empty()) {
    const std::uint64_t version = require_no_other_copy(constant, state.banked_shadows);
    const std::scoped_lock lock(state.mutex);
    state.version = version;
    return;
  }
  resolution found = resolve(constant, current);
  std::unique_lock lock(state.mutex);
  state.filled.wait(lock, [&] { return !state.filling; });
  // A library that closes from now on waits for this call before its copies go.
  if (found.version != constant.version || found.version == state.version) return;
  if (state.generation != constant.generation) {
    // The value went with the last library that held it. A table keeps its storage.
    state.generation = constant.generation;
    state.written = false;
    state.table.clear();
  }
  if (state.written) {
    state.written = fill_late_copies(constant, state, lock, found.copies, current, capturing);
  }
  found.copies.insert(
      found.copies.end(),
      std::ranges::lower_bound(*state.copies, first_mirror, {}, &device_copy::serial),
      state.copies->end());
  remember(state, state.copies);
  state.copies = std::make_shared<copy_list>(std::move(found.copies));
  state.version = found.version;
}

/// Takes a snapshot, unless the copies have changed or are changing.
bool try_claim(claimed& one, const queue* writer) {
  const std::scoped_lock lock(one->mutex);
  if (one->version != one.constant->version || one->filling) return false;
  if (writer != nullptr) {
    about(*one.constant, [&] { require_write_access(*one.state, *writer); });
    one->written = true;
  }
  one.copies = one->copies;
  return true;
}

void claim(std::span<claimed> all, context& current, bool capturing, const queue* writer) {
  for (claimed& one : all) {
    one.state = &residence_of(*one.constant, current);
    // cudart unloads modules during the exit, and tells nobody. Only it knows which are left.
    if (is_exiting()) about(*one.constant, [&] { resolve(*one.constant, current); });
  }
  for (std::size_t next = 0; next < all.size();) {
    if (try_claim(all[next], writer)) {
      ++next;
      continue;
    }
    // Resolving takes the loader's lock, whose holder may be waiting for one of these.
    for (claimed& one : all) one.copies.reset();
    for (const claimed& one : all.subspan(std::exchange(next, 0))) {
      about(*one.constant, [&] { refresh(*one.constant, *one.state, current, capturing); });
    }
  }
}

}  // namespace

void residence::wait_for_users() {
  std::unique_lock lock(mutex);
  const snapshots users = take_users(*this);
  lock.unlock();
  wait_for(users);
}

residence& residence_of(record& constant, const context& where) {
  context_state* known = state_in_scope(constant, where);
  if (known == nullptr) known = find_state(constant, where.id);
  if (known != nullptr) return static_cast<residence&>(*known);
  auto fresh = std::make_shared<residence>();
  fresh->context = where.id;
  return static_cast<residence&>(add_state(constant, std::move(fresh)));
}

claimed claim_to_read(record& constant, context& current, bool capturing) {
  claimed one{&constant, nullptr, nullptr};
  claim({&one, 1}, current, capturing, nullptr);
  return one;
}

void claim_to_write(std::span<claimed> all, const queue& writer) {
  claim(all, writer.owner, writer.capturing, &writer);
}

claimed claim_to_write(record& constant, const queue& writer) {
  claimed one{&constant, nullptr, nullptr};
  claim_to_write({&one, 1}, writer);
  return one;
}

std::uint64_t require_no_other_copy(const record& constant, std::span<const void* const> reached) {
  const device_declarations found = registry::instance().declarations_of(constant);
  for (const device_declaration& one : found.all) {
    if (std::ranges::find(reached, one.declared.object) != reached.end()) continue;
    fail(errc::linking, "a bank covers one executable or shared library, and the copy in ",
         place_of(one), " belongs to another, whose kernels would not see the bank's value");
  }
  return found.version;
}

void catch_up(context& current) {
  const std::uint64_t arrivals = registry::instance().arrivals();
  if (current.arrivals.load(std::memory_order_acquire) == arrivals) return;
  const unscoped shared_states;
  for (record* constant : registry::instance().loaded()) {
    if (find_state(*constant, current.id) == nullptr) continue;
    try {
      claim_to_read(*constant, current, false);
    } catch (const failure&) {
      continue;
    }
  }
  current.arrivals.store(arrivals, std::memory_order_release);
}

}  // namespace cbank::runtime::cuda
