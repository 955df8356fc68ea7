#include "runtime/copies/joining.hpp"

#include <algorithm>
#include <utility>

#include "runtime/copies/fill_plan.hpp"

namespace cbank::runtime {
namespace {

template <class Edit>
void edit_copies(residence& state, Edit edit) {
  const std::scoped_lock lock(state.mutex);
  copy_list copies = *state.copies;
  edit(copies);
  state.replace_copies(std::move(copies));
}

/// Puts the bytes to fill from in `host_source`: a table's descriptor, or else the initialiser.
/// Only the call that has paused the constant may do this.
CUdeviceptr keep_host_source(const record& constant, residence& state, const resolution& found) {
  const std::scoped_lock lock(state.mutex);
  state.host_source.resize(constant.size);
  std::ranges::fill(std::ranges::copy(found.initial, state.host_source.begin()).out,
                    state.host_source.end(), std::byte{0});
  if (state.extension_owner) state.extension_owner->give_value(state.host_source);
  return unified(state.host_source.data());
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
  return {device_copy::place::spare, 0, unified(state.spare.get())};
}

/// The value went with the last library that held it.
void start_generation(residence& state, std::uint64_t generation) {
  state.generation = generation;
  state.written = false;
  state.graphs = {};
  state.outdated.clear();
  if (state.extension_owner) state.extension_owner->start_generation();
  state.replace_copies({first_extra_in(*state.copies), state.copies->end()});
}

void fill(std::span<const CUdeviceptr> late, CUdeviceptr source, std::size_t bytes,
          context& current) {
  // Any stream may still hold a write to the source. This is the new copy's first use, where CUDA
  // itself may wait for the whole context.
  wait_for_context();
  const relaxed_capture relaxed;
  for (const CUdeviceptr copy : late) {
    if (copy != source) driver().cuMemcpyAsync(copy, source, bytes, current.own_stream());
  }
  driver().cuStreamSynchronize(current.own_stream());
}

}  // namespace

pause::pause(residence& state) : state_(state) {
  std::unique_lock lock(state_.mutex);
  state_.resumed.wait(lock, [&] { return !state_.paused; });
  begin(lock, {});
}

pause::pause(residence& state, std::unique_lock<std::mutex>& lock, const copy_list& coming)
    : state_(state) {
  begin(lock, coming);
}

void pause::begin(std::unique_lock<std::mutex>& lock, const copy_list& coming) {
  const snapshots users = state_.take_users();
  coming_ = std::make_shared<const copy_list>(coming);
  state_.older.push_back(coming_);
  state_.paused = true;
  lock.unlock();
  wait_for(users);
}

pause::~pause() {
  const std::scoped_lock lock(state_.mutex);
  state_.paused = false;
  state_.resumed.notify_all();
}

void pause::add_extra(std::uint64_t serial, CUdeviceptr address) const {
  edit_copies(state_,
              [&](copy_list& all) { all.push_back({device_copy::place::extra, serial, address}); });
}

void pause::remove_extra(CUdeviceptr address) const {
  edit_copies(state_, [&](copy_list& all) {
    std::erase_if(all, [&](const device_copy& copy) {
      return copy.in == device_copy::place::extra && copy.address == address;
    });
  });
}

void refuse_graphs(const graph_token& graphs, errc kind, std::string_view late) {
  if (!graphs.has_graphs_after_grace()) return;
  fail(kind, "a graph writes it, and would miss ", late, ", or destroy the graph first");
}

void refresh(const record& constant, residence& state, context& current, bool capturing) {
  resolution found = resolve(constant, current);
  if (found.copies.empty()) found.copies = {spare_copy(constant, state, found, current)};
  std::optional<pause> paused;  // It ends after the lock is free.
  std::unique_lock lock(state.mutex);
  state.resumed.wait(lock, [&] { return !state.paused; });
  // A library that closes from now on waits for this call before its copies go.
  if (found.version != constant.version || found.version == state.version) return;
  if (state.generation != constant.generation) start_generation(state, constant.generation);
  const fill_plan plan = plan_fill(constant, *state.copies, found, state.written);
  if (!plan.late.empty()) {
    if (capturing) {
      fail(errc::capture,
           "a library or module that is new to this device has a copy to fill. Call cbank::preload "
           "before the capture");
    }
    paused.emplace(state, lock, found.copies);
    fill(plan.late, plan.source != 0 ? plan.source : keep_host_source(constant, state, found),
         constant.size, current);
    lock.lock();
  }
  if (!plan.late.empty() && found.copies.front().in != device_copy::place::spare &&
      state.graphs.has_graphs()) {
    state.outdated.push_back(std::exchange(state.graphs, {}));
    state.has_outdated = true;
  }
  state.written = plan.written;
  found.copies.insert(found.copies.end(), first_extra_in(*state.copies), state.copies->end());
  state.replace_copies(std::move(found.copies));
  state.version = found.version;
}

}  // namespace cbank::runtime
