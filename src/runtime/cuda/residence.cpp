#include "runtime/cuda/residence.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "runtime/base/process.hpp"
#include "runtime/cuda/fill_plan.hpp"
#include "runtime/cuda/lease.hpp"
#include "runtime/cuda/module_variables.hpp"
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

copy_list::const_iterator first_mirror_in(const copy_list& all) {
  return std::ranges::lower_bound(all, first_mirror, {}, &device_copy::serial);
}

/// A table's descriptor, or a constant's initialiser. Only the call that is filling may ask.
CUdeviceptr keep_host_source(const record& constant, residence& state, const resolution& found) {
  std::unique_lock lock(state.mutex);
  const descriptor table = state.table.last();
  lock.unlock();
  const std::span<const std::byte> bytes =
      constant.is_table() ? std::as_bytes(std::span(&table, 1)) : std::span(found.initial);
  state.host_source.resize(constant.size);
  std::ranges::fill(std::ranges::copy(bytes, state.host_source.begin()).out,
                    state.host_source.end(), std::byte{0});
  return unified(state.host_source.data());
}

/// Called and left with `lock` held.
void fill_late_copies(const record& constant, residence& state, std::unique_lock<std::mutex>& lock,
                      const resolution& found, context& current, bool capturing) {
  const fill_plan plan = plan_fill(constant, *state.copies, found, state.written);
  if (plan.late.empty()) {
    state.written = plan.written;
    return;
  }
  if (capturing) {
    fail(errc::capture,
         "a library or module that is new to this device has a copy to fill. Call cbank::preload "
         "before the capture");
  }
  const snapshots writers = take_users(state);
  // A snapshot of this call's own, so that a library that closes meanwhile waits just for the fill.
  const auto in_use = std::make_shared<const copy_list>(found.copies);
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
    const CUdeviceptr source =
        plan.source != 0 ? plan.source : keep_host_source(constant, state, found);
    // Any stream may still hold a write to the sibling. This is the new module's first use, where
    // CUDA itself may wait for the whole context.
    wait_for_context();
    const relaxed_capture relaxed;
    for (const CUdeviceptr copy : plan.late) {
      if (copy != source) driver().copy(copy, source, constant.size, current.own_stream());
    }
    driver().wait_for_stream(current.own_stream());
  } catch (...) {
    finish();
    throw;
  }
  finish();
  if (plan.source == 0) state.table.doubt();
  state.written = plan.written;
}

/// The copy that keeps the value while no module does.
device_copy spare_copy(const record& constant, residence& state, const resolution& found,
                       context& current) {
  std::unique_lock lock(state.mutex);
  // A first write that no attached module can see is a mistake.
  if (found.has_modules_elsewhere && state.copies->empty()) {
    fail(errc::no_code,
         "its modules belong to another device, or to a context that has ended. Attach one here");
  }
  if (!state.spare) {
    lock.unlock();
    memory fresh = current.resources.take_device(constant.size, nullptr);
    lock.lock();
    if (!state.spare) state.spare = std::move(fresh);
  }
  return {spare_serial, unified(state.spare.get())};
}

/// The value went with the last library that held it. A table keeps its storage.
void start_generation(residence& state, std::uint64_t generation) {
  state.generation = generation;
  state.written = false;
  state.graphs = {};
  state.table.clear();
  remember(state, state.copies);
  state.copies = std::make_shared<copy_list>(first_mirror_in(*state.copies), state.copies->end());
}

void refresh(const record& constant, residence& state, context& current, bool capturing) {
  if (!state.banked_shadows.empty()) {
    const std::uint64_t version = require_no_other_copy(constant, state.banked_shadows);
    const std::scoped_lock lock(state.mutex);
    state.version = version;
    return;
  }
  resolution found = resolve(constant, current);
  if (found.copies.empty()) found.copies = {spare_copy(constant, state, found, current)};
  std::unique_lock lock(state.mutex);
  state.filled.wait(lock, [&] { return !state.filling; });
  // A library that closes from now on waits for this call before its copies go.
  if (found.version != constant.version || found.version == state.version) return;
  if (state.generation != constant.generation) start_generation(state, constant.generation);
  fill_late_copies(constant, state, lock, found, current, capturing);
  found.copies.insert(found.copies.end(), first_mirror_in(*state.copies), state.copies->end());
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
  for (const claimed& one : all) {
    if (!one.constant->takes_modules || std::ranges::all_of(*one.copies, is_loaded)) continue;
    about(*one.constant, [] {
      fail(errc::not_enrolled, "an attached module has been unloaded. End its attachment first");
    });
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

void settle(const record& constant, residence& state, context& current) {
  const std::uint64_t wanted = constant.version;
  for (std::unique_lock lock(state.mutex); state.version < wanted; lock.lock()) {
    lock.unlock();
    refresh(constant, state, current, false);
  }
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
  if (!found.attached.empty()) {
    fail(errc::linking, "it has an attached module, whose kernels would not see a bank's value");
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
