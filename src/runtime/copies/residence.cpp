#include "runtime/copies/residence.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "runtime/banks/overlay.hpp"
#include "runtime/base/process.hpp"
#include "runtime/copies/joining.hpp"
#include "runtime/copies/lease.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/model/clashes.hpp"

namespace cbank::runtime {
namespace {

void refresh_any(const record& constant, residence& state, context& current, bool capturing) {
  if (state.banked_shadows.empty()) return refresh(constant, state, current, capturing);
  const std::uint64_t version = require_no_other_copy(constant, state.banked_shadows);
  const std::scoped_lock lock(state.mutex);
  state.version = version;
}

/// Takes a snapshot, unless the copies have changed or are changing.
bool try_claim(claimed& one, const queue* writer) {
  const std::scoped_lock lock(one->mutex);
  if (one->version != one.constant->version || one->paused) return false;
  if (writer != nullptr) {
    with_name_of(*one.constant, [&] { require_write_access(*one.state, *writer); });
    one->written = true;
  }
  one.copies = one->copies;
  return true;
}

void claim(std::span<claimed> all, context& current, bool capturing, const queue* writer) {
  for (claimed& one : all) {
    one.state = &residence_of(*one.constant, current);
    // cudart unloads modules during the exit, and tells nobody. Only it knows which are left.
    if (is_exiting()) with_name_of(*one.constant, [&] { resolve(*one.constant, current); });
  }
  for (std::size_t next = 0; next < all.size();) {
    if (try_claim(all[next], writer)) {
      ++next;
      continue;
    }
    // Resolving takes the loader's lock, whose holder may be waiting for one of these.
    for (claimed& one : all) one.copies.reset();
    for (const claimed& one : all.subspan(std::exchange(next, 0))) {
      with_name_of(*one.constant,
                   [&] { refresh_any(*one.constant, *one.state, current, capturing); });
    }
  }
  for (const claimed& one : all) {
    if (!one.constant->takes_modules || std::ranges::all_of(*one.copies, is_loaded)) continue;
    with_name_of(*one.constant, [] {
      fail(errc::not_enrolled, "an attached module has been unloaded. End its attachment first");
    });
  }
}

}  // namespace

// Waiting is rare, and polling spares every other call a second lock.
void wait_for(const snapshots& users) {
  for (const auto& snapshot : users) {
    while (snapshot.lock() != nullptr) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

void residence::replace_copies(copy_list next) {
  std::erase_if(older, [](const auto& snapshot) { return snapshot.expired(); });
  older.push_back(copies);
  copies = std::make_shared<copy_list>(std::move(next));
}

snapshots residence::take_users() {
  replace_copies(*copies);
  return older;
}

void residence::wait_for_users() {
  std::unique_lock lock(mutex);
  const snapshots users = take_users();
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
    refresh_any(constant, state, current, false);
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
  const device_variables found = catalogue::instance().variables_of(constant);
  for (const variable_ref& one : found.in_files) {
    if (std::ranges::find(reached, one->stand_in) != reached.end()) continue;
    fail(errc::linking, "a bank covers one executable or shared library, and the copy in ",
         place_of(*one), " belongs to another, whose kernels would not see the bank's value");
  }
  if (!found.attached.empty()) {
    fail(errc::linking, "it has an attached module, whose kernels would not see a bank's value");
  }
  return found.version;
}

void catch_up(context& current) {
  const std::uint64_t arrivals = catalogue::instance().arrivals();
  if (current.arrivals.load(std::memory_order_acquire) == arrivals) return;
  const own_call own;
  for (record* constant : catalogue::instance().loaded()) {
    if (find_state(*constant, current.id) == nullptr) continue;
    try {
      claim_to_read(*constant, current, false);
    } catch (const failure&) {
      continue;
    }
  }
  current.arrivals.store(arrivals, std::memory_order_release);
}

}  // namespace cbank::runtime
