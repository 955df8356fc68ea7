#include "runtime/cuda/capacity.hpp"

#include <algorithm>

#include "runtime/cuda/table_access.hpp"

namespace cbank::runtime::cuda {
namespace {

/// The caller has the stream's turn.
void publish(descriptor value, const claimed& table, const queue& target) {
  descriptor_write write(value, table, target);
  std::pmr::vector<transfer> transfers;
  write.add_transfers(transfers);
  target.upload(transfers);
  write.finish();
}

}  // namespace

void reserve_on(const queue& target, record& constant, std::size_t bytes) {
  {
    const claimed table = claim_to_read(constant, target.owner, target.capturing);
    const std::scoped_lock lock(table->mutex);
    if (bytes <= table->storage.capacity()) return;
  }
  target.refuse_capture("a graph cannot allocate a table. Reserve before the capture");
  const claimed table = claim_to_write(constant, target);
  const turn own(target.owner.writers, target.key);
  const descriptor old = descriptor_after(table, target);
  // Another thread may have lengthened the table since the check above.
  const std::size_t used = old.length * constant.entry_size;
  const descriptor moved{room_for(std::max(bytes, used), table, true).value_or(0), old.length};
  const transfer contents{moved.data, old.data, used};
  if (contents.bytes != 0 && moved.data != old.data) target.copy({&contents, 1});
  publish(moved, table, target);
}

void release_on(const queue& target, record& constant) {
  target.refuse_capture("a graph cannot free a table");
  const relaxed_capture relaxed;
  residence* const state = claim_to_write(constant, target).state;
  std::unique_lock lock(state->mutex);
  std::vector<allocation> retired = state->storage.retire();
  state->table.clear();
  block_list dropped;
  state->holds.overwrite(0, max_bytes, {}, dropped);
  lock.unlock();
  try {
    state->wait_for_users();
    wait_for_context();
    {
      const claimed table = claim_to_read(constant, target.owner, false);
      const turn own(target.owner.writers, target.key);
      lock.lock();
      // Empty, unless another thread has set it since. An older call may have overwritten that.
      const descriptor now = state->table.last();
      state->table.doubt();
      lock.unlock();
      publish(now, table, target);
    }
    driver().wait_for_stream(target.stream);
    for (; !retired.empty(); retired.pop_back()) driver().free(retired.back().address);
  } catch (...) {
    // Kernels may still see the old table.
    const std::scoped_lock restoring(state->mutex);
    state->storage.restore(retired);
    for (const auto& needed : dropped) state->holds.add({{{0, 1, needed, false}}});
    throw;
  }
  dropped.clear();
  target.owner.resources.trim();
}

}  // namespace cbank::runtime::cuda
