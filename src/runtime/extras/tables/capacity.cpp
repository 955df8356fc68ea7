#include "runtime/extras/tables/capacity.hpp"

#include <algorithm>

#include "runtime/copies/joining.hpp"
#include "runtime/extras/tables/table_access.hpp"

namespace cbank::runtime {
namespace {

/// The caller has the stream's turn.
void publish(descriptor value, const claimed& table, const queue& target) {
  descriptor_write write(value, table, target);
  std::pmr::vector<transfer> transfers;
  write.add_transfers(transfers);
  target.upload(transfers);
  write.finish();
}

/// Whether a graph still uses the storage. The grace is long enough to see the end of a graph that
/// has just been destroyed, and short enough not to hold the caller up for a living one.
bool is_in_graphs(record& constant, residence& state) {
  const graph_token graphs = locked_table(constant, state)->storage.graphs;
  if (graphs.has_graphs()) wait_for_context();  // A graph ends only after its last launch.
  return graphs.has_graphs_after_grace(std::chrono::milliseconds(10));
}

/// Empties a table, and leaves its storage to graphs and to later writes.
void empty_in_place(record& constant, const queue& target) {
  block_list dropped;
  {
    const claimed table = claim_to_write(constant, target);
    const turn writing(target.owner.writers, target.key);
    const CUdeviceptr storage = locked_table(table)->storage.best_for(0).address;
    publish({storage, 0}, table, target);
    extras_of(table).holds.overwrite(0, max_bytes, {}, dropped);
  }
  wait_for_context();
}

}  // namespace

void reserve_on(const queue& target, record& constant, std::size_t bytes) {
  {
    const claimed table = claim_to_read(constant, target.owner, target.capturing);
    const locked_table locked(table);
    if (bytes <= locked->storage.capacity()) return;
  }
  target.refuse_capture("a graph cannot allocate a table. Reserve before the capture");
  const claimed table = claim_to_write(constant, target);
  const turn writing(target.owner.writers, target.key);
  const descriptor old = descriptor_after(table, target);
  // Another thread may have lengthened the table since the check above.
  const std::size_t used = old.length * constant.entry_size;
  const descriptor moved{room_for(std::max(bytes, used), table, target).value_or(0), old.length};
  const transfer contents{moved.data, old.data, used};
  if (contents.bytes != 0 && moved.data != old.data) target.copy({&contents, 1});
  publish(moved, table, target);
}

void release_on(const queue& target, record& constant) {
  target.refuse_capture("a graph cannot free a table");
  const relaxed_capture relaxed;
  residence* const state = claim_to_write(constant, target).state;
  if (is_in_graphs(constant, *state)) return empty_in_place(constant, target);
  locked_table locked(constant, *state);
  std::vector<allocation> retired = locked->storage.retire();
  locked->table.clear();
  block_list dropped;
  locked->holds.overwrite(0, max_bytes, {}, dropped);
  locked.lock.unlock();
  try {
    state->wait_for_users();
    wait_for_context();
    {
      // A write on another stream would interleave with this one, and leave the copies unequal.
      const pause alone(*state);
      wait_for_context();
      const turn writing(target.owner.writers, target.key);
      locked.lock.lock();
      const claimed table{&constant, state, state->copies};
      // Empty, unless another thread has set it since. An older call may have overwritten that.
      const descriptor now = locked->table.last();
      locked->table.mark_unsettled();
      locked.lock.unlock();
      publish(now, table, target);
      driver().cuStreamSynchronize(target.stream);
    }
    for (; !retired.empty(); retired.pop_back())
      target.owner.resources.free_whole(retired.back().address);
  } catch (...) {
    // Kernels may still see the old table.
    if (!locked.lock) locked.lock.lock();
    locked->storage.restore(retired);
    for (const auto& needed : dropped) locked->holds.add({{{0, 1, needed, false}}});
    throw;
  }
  dropped.clear();
  target.owner.resources.trim();
}

void discard_in(context& current, record& constant) {
  residence* const state = find_residence(constant, current);
  if (state == nullptr) return;
  locked_table locked(constant, *state);
  const std::vector<allocation> retired = locked->storage.retire();
  const graph_token graphs = std::exchange(locked->storage.graphs, {});
  locked->storage.graphs_in_place = {};
  locked.lock.unlock();
  for (const allocation& storage : retired)
    current.resources.free_whole_after(graphs, storage.address);
}

}  // namespace cbank::runtime
