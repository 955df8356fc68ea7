#include "runtime/copies/residence.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "runtime/base/own_call.hpp"
#include "runtime/base/process.hpp"
#include "runtime/copies/joining.hpp"
#include "runtime/copies/lease.hpp"
#include "runtime/model/catalogue.hpp"

namespace cbank::runtime {
namespace {

/// Takes a snapshot, unless the copies have changed or are changing.
bool try_claim(claimed& wanted, const queue* writer) {
  const std::scoped_lock lock(wanted->mutex);
  if (wanted->version != wanted.constant->version || wanted->paused) return false;
  if (writer != nullptr && !wanted->has_owners(*wanted.constant)) {
    with_name_of(*wanted.constant, [&] { require_write_access(*wanted.state, *writer); });
    wanted->written = true;
  }
  wanted.copies = wanted->copies;
  wanted.version = wanted->version;
  return true;
}

/// Nothing can add a copy to a graph, or stop its launch. So other calls fail while it exists.
void refuse_outdated_graphs(residence& state) {
  std::unique_lock lock(state.mutex);
  const std::vector<graph_token> outdated = state.outdated;
  lock.unlock();
  if (std::ranges::any_of(outdated,
                          [](const auto& graphs) { return graphs.has_graphs_after_grace(); })) {
    fail(errc::capture,
         "a graph that writes it would miss the copy in a library that has been loaded since the "
         "capture. Destroy that graph and capture another, or load the library first");
  }
  lock.lock();
  std::erase_if(state.outdated, [](const graph_token& graphs) { return !graphs.has_graphs(); });
  state.has_outdated = !state.outdated.empty();
}

void claim(std::span<claimed> all, context& current, bool capturing, const queue* writer) {
  for (claimed& wanted : all) {
    wanted.state = &residence_of(*wanted.constant, current);
    // cudart unloads modules during the exit, and tells nobody. Only it knows which are left.
    if (is_exiting()) with_name_of(*wanted.constant, [&] { resolve(*wanted.constant, current); });
  }
  for (std::size_t done = 0; done < all.size();) {
    if (try_claim(all[done], writer)) {
      ++done;
      continue;
    }
    // Let go first: resolving takes the loader's lock, and a dlclose that holds it may be waiting
    // for one of these snapshots.
    for (claimed& wanted : all) wanted.copies.reset();
    for (const claimed& wanted : all.subspan(std::exchange(done, 0))) {
      with_name_of(*wanted.constant,
                   [&] { refresh(*wanted.constant, *wanted.state, current, capturing); });
    }
  }
  for (const claimed& wanted : all) {
    if (wanted->has_outdated && !capturing)
      with_name_of(*wanted.constant, [&] { refuse_outdated_graphs(*wanted.state); });
    if (!wanted.constant->takes_modules || std::ranges::all_of(*wanted.copies, is_loaded)) continue;
    with_name_of(*wanted.constant, [] {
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

void residence::replace_copies(copy_list replacement) {
  std::erase_if(older, [](const auto& snapshot) { return snapshot.expired(); });
  older.push_back(copies);
  copies = std::make_shared<copy_list>(std::move(replacement));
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
  if (residence* const known = find_residence(constant, where)) return *known;
  auto fresh = std::make_shared<residence>();
  fresh->context = where.id;
  return static_cast<residence&>(add_state(constant, std::move(fresh)));
}

void settle(const record& constant, residence& state, context& current) {
  const std::uint64_t version = constant.version;
  for (std::unique_lock lock(state.mutex); state.version < version; lock.lock()) {
    lock.unlock();
    refresh(constant, state, current, false);
  }
}

claimed claim_to_read(record& constant, context& current, bool capturing) {
  claimed wanted{&constant, nullptr, nullptr};
  claim({&wanted, 1}, current, capturing, nullptr);
  return wanted;
}

void claim_to_write(std::span<claimed> all, const queue& writer) {
  claim(all, writer.owner, writer.capturing, &writer);
}

claimed claim_to_write(record& constant, const queue& writer) {
  claimed wanted{&constant, nullptr, nullptr};
  claim_to_write({&wanted, 1}, writer);
  return wanted;
}

void catch_up(context& current) {
  const std::uint64_t arrivals = catalogue::instance().arrivals();
  if (current.arrivals.load(std::memory_order_acquire) == arrivals) return;
  const own_call own;
  for (record* constant : catalogue::instance().loaded()) {
    if (find_residence(*constant, current) == nullptr) continue;
    try {
      catalogue::instance().require_usable(*constant);
      claim_to_read(*constant, current, false);
    } catch (const failure&) {
      continue;
    }
  }
  current.arrivals.store(arrivals, std::memory_order_release);
}

}  // namespace cbank::runtime
