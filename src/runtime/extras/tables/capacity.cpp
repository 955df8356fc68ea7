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

}  // namespace

void reserve_on(const queue& target, record& constant, std::size_t bytes) {
  {
    const claimed table = claim_to_read(constant, target.owner, target.capturing);
    const locked_table own(table);
    if (bytes <= own->storage.capacity()) return;
  }
  target.refuse_capture("a graph cannot allocate a table. Reserve before the capture");
  const claimed table = claim_to_write(constant, target);
  const turn writing(target.owner.writers, target.key);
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
  locked_table own(constant, *state);
  std::vector<allocation> retired = own->storage.retire();
  own->table.clear();
  block_list dropped;
  own->holds.overwrite(0, max_bytes, {}, dropped);
  own.lock.unlock();
  try {
    state->wait_for_users();
    wait_for_context();
    {
      // A write on another stream would interleave with this one, and leave the copies unequal.
      const pause alone(*state);
      wait_for_context();
      const turn writing(target.owner.writers, target.key);
      own.lock.lock();
      const claimed table{&constant, state, state->copies};
      // Empty, unless another thread has set it since. An older call may have overwritten that.
      const descriptor now = own->table.last();
      own->table.doubt();
      own.lock.unlock();
      publish(now, table, target);
      driver().cuStreamSynchronize(target.stream);
    }
    for (; !retired.empty(); retired.pop_back()) driver().cuMemFree(retired.back().address);
  } catch (...) {
    // Kernels may still see the old table.
    if (!own.lock) own.lock.lock();
    own->storage.restore(retired);
    for (const auto& needed : dropped) own->holds.add({{{0, 1, needed, false}}});
    throw;
  }
  dropped.clear();
  target.owner.resources.trim();
}

}  // namespace cbank::runtime
