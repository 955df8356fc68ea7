#include "runtime/cuda/upload.hpp"

#include <algorithm>

#include "runtime/cuda/addresses.hpp"
#include "runtime/cuda/lease.hpp"
#include "runtime/values/store.hpp"

namespace cbank::runtime::cuda {
namespace {

std::pmr::vector<record*> constants_of(std::span<const update> updates, scratch& room) {
  std::pmr::vector<record*> constants(room);
  constants.reserve(updates.size());
  for (const update& one : updates) {
    if (constants.empty() || constants.back() != one.constant) constants.push_back(one.constant);
  }
  return constants;
}

}  // namespace

upload::upload(std::span<const update> updates, const queue& target)
    : target_(target),
      constants_(constants_of(updates, room_)),
      claim_(constants_, target.owner, target.capturing, room_),
      steps_(room_) {
  steps_.reserve(updates.size());
  std::size_t index = 0;
  for (const update& one : updates) {
    if (constants_[index] != one.constant) ++index;
    residence& state = claim_[index];
    steps_.push_back({&one, &state, state.table.current(), {}});
    about(*one.constant, [&] { prepare(steps_.back()); });
  }
}

void upload::prepare(step& next) const {
  const update& write = *next.write;
  require_write_access(*next.state, target_);
  next.blocks = blocks_behind(write.source, target_.owner);
  if (!write.constant->is_table()) return;
  table_storage& storage = next.state->table;
  if (!write.is_whole_table()) {
    require_inside(write, next.table.length);
    return;
  }
  if (write.bytes > storage.capacity() && target_.capturing) {
    target_.refuse_capture(text("the table must grow to ",
                                counted(write.source.count, write.target),
                                ". Call cbank::reserve before the capture"));
  }
  next.table = {storage.prepare(write.bytes, grown_capacity(storage.capacity(), write.bytes)),
                write.source.count};
}

void upload::add_transfers(const step& next, std::pmr::vector<transfer>& transfers) const {
  const update& write = *next.write;
  const CUdeviceptr source = unified(write.source.data);
  if (write.bytes != 0 && write.constant->is_table()) {
    transfers.push_back({next.table.data + write.offset, source, write.bytes});
  } else if (write.bytes != 0) {
    for (const device_copy& copy : next.state->copies) {
      transfers.push_back({copy.address + write.offset, source, write.bytes});
    }
  }
  if (write.is_whole_table()) publish(next.table, *next.state, target_.capturing, transfers);
}

void upload::run(bool read_now) {
  std::size_t most = 0;
  bool has_blocks = false;
  for (const step& next : steps_) {
    most += 1 + next.state->copies.size();
    has_blocks = has_blocks || !next.blocks.empty() || !next.state->holds.empty();
    wait_for_uploads(next.blocks, target_);
  }
  std::shared_ptr<void> graph;
  std::shared_ptr<block_list> dropped;
  event marker;
  if (has_blocks) {
    dropped = std::make_shared<block_list>();
    if (target_.capturing) {
      graph = std::make_shared<char>();
      target_.give_to_graph({{}, graph});
    } else {
      marker = target_.owner.resources.take_event();
    }
  }

  std::pmr::vector<transfer> transfers(room_);
  transfers.reserve(most);
  for (const step& next : steps_) {
    add_transfers(next, transfers);
    next.state->written = true;
  }
  if (read_now) {
    target_.upload(transfers);
  } else {
    target_.copy(transfers);
  }

  for (const step& next : steps_) {
    if (next.write->is_whole_table()) next.state->table.commit(next.table, target_.capturing);
    if (has_blocks) next.state->holds.overwrite(*next.write, next.blocks, graph, *dropped);
  }
  // The caller has ordered this write after the old value's readers, so they end before it does.
  if (marker && !dropped->empty()) {
    target_.owner.resources.keep(target_.stream, std::move(marker), {{}, std::move(dropped)});
  }
}

void publish(const descriptor& value, residence& table, bool capturing,
             std::pmr::vector<transfer>& transfers) {
  // A graph may be launched after any other write, so it always carries the descriptor.
  if (!capturing) {
    if (table.table.banks_hold(value)) return;
    table.table.doubt_banks();
  }
  for (const device_copy& copy : table.copies) {
    transfers.push_back({copy.address, unified(&value), sizeof value});
  }
}

}  // namespace cbank::runtime::cuda
