#include "runtime/extras/upload.hpp"

#include <algorithm>
#include <forward_list>

#include "runtime/extras/deep_copies/device_block.hpp"
#include "runtime/extras/tables/table_access.hpp"
#include "runtime/owners/shared.hpp"

namespace cbank::runtime {
namespace {

std::pmr::vector<claimed> claim_all(std::span<const update> updates, const queue& target,
                                    scratch& room) {
  std::pmr::vector<claimed> all(room);
  all.reserve(updates.size());
  for (const update& write : updates) {
    if (all.empty() || all.back().constant != write.constant)
      all.push_back({write.constant, {}, {}});
  }
  claim_to_write(all, target);
  return all;
}

/// The pointers that a graph writes. When it ends, the constant may be left with them.
class graph_holds {
 public:
  graph_holds(const std::shared_ptr<residence>& state, std::vector<held_range> ranges)
      : state_(state), ranges_(std::move(ranges)) {}
  graph_holds(const graph_holds&) = delete;
  graph_holds& operator=(const graph_holds&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): only a full heap, and the pointers would dangle.
  ~graph_holds() {
    if (const auto state = state_.lock()) find_extras(*state)->holds.add_unconfirmed(ranges_);
  }

 private:
  std::weak_ptr<residence> state_;
  std::vector<held_range> ranges_;
};

/// Lets go of the deep copies that ended graphs would have set, unless the device's bytes show that
/// one did, and was the last to.
void confirm_holds(const claimed& constant, context& current) {
  extra_state* const extras = find_extras(*constant.state);
  if (extras == nullptr) return;
  extras->holds.confirm([&](const held_range& range) {
    descriptor place{constant.copies->front().address, constant.constant->size};
    if (constant.constant->is_table()) {
      if (locked_table(constant)->table.has_queued_write()) return true;
      place = descriptor_now(constant, current);
      place.length *= constant.constant->entry_size;
    }
    std::vector<std::byte> bytes(std::min(range.end, place.length) -
                                 std::min(range.begin, place.length));
    download(bytes.data(), place.data + range.begin, bytes.size(), current.own_stream());
    return points_into(bytes, *range.target);
  });
}

}  // namespace

upload::upload(std::span<const update> updates, const queue& target)
    : target_(target),
      constants_(claim_all(updates, target, room_)),
      turn_(target.owner.writers, target.key),
      steps_(room_),
      storage_(room_) {
  steps_.reserve(updates.size());
  const claimed* constant = constants_.data();
  for (const update& write : updates) {
    if (constant->constant != write.constant) ++constant;
    steps_.push_back({&write, constant, storage_.size(), 0});
    with_name_of(*write.constant, [&] { prepare(steps_.back()); });
  }
}

void upload::prepare(step& part) {
  const update& write = *part.write;
  check_pointers(write, target_.owner);
  if (write.is_whole_table()) {
    const auto room = room_for(write.bytes, *part.constant, target_);
    if (!room) {
      target_.refuse_capture(text("the table must grow to ",
                                  counted(write.source.count, write.target),
                                  ". Call cbank::reserve before the capture"));
    }
    storage_.push_back(room.value_or(0));
  } else if (write.constant->is_table()) {
    storage_to_write(write, *part.constant, target_, storage_);
  }
  part.storage_count = storage_.size() - part.first_storage;
}

void upload::add_transfers(const step& part, std::pmr::vector<transfer>& transfers) const {
  const update& write = *part.write;
  if (write.bytes == 0) return;
  const auto add = [&](CUdeviceptr base) {
    transfers.push_back({base + write.offset, unified(write.source.data), write.bytes});
  };
  if (write.constant->is_table()) {
    std::ranges::for_each(std::span(storage_).subspan(part.first_storage, part.storage_count), add);
  } else {
    std::ranges::for_each(*part.constant->copies, add, &device_copy::address);
  }
}

void upload::copy(bool read_now) {
  std::size_t most = storage_.size();
  for (const step& part : steps_) most += part.constant->copies->size();
  std::pmr::vector<transfer> transfers(room_);
  transfers.reserve(most);
  std::pmr::forward_list<descriptor_write> descriptors(room_);
  for (const step& part : steps_) {
    add_transfers(part, transfers);
    if (!part.write->is_whole_table()) continue;
    const descriptor table{storage_[part.first_storage], part.write->source.count};
    descriptors.emplace_front(table, *part.constant, target_).add_transfers(transfers);
  }
  if (read_now) {
    target_.upload(transfers);
  } else {
    target_.copy(transfers);
  }
  for (descriptor_write& table : descriptors) table.finish();
  for (const step& part : steps_) {
    const update& write = *part.write;
    if (!write.constant->is_table())
      note_shared_write(*part.constant, {write.offset, write.offset + write.bytes}, target_);
  }
}

bool upload::has_owners() const noexcept {
  return std::ranges::any_of(
      constants_, [](const claimed& constant) { return constant->has_owners(*constant.constant); });
}

void give_blocks_to_graph(const update& write, const queue& target) {
  if (write.held.empty()) return;
  residence& state = residence_of(*write.constant, target.owner);
  extras_of(*write.constant, state);
  target.give_to_graph({{}, std::make_shared<graph_holds>(state.shared(), write.held)});
}

// A graph writes the copies that exist now, and would miss those of a later module.
void upload::note_graph() const {
  for (const step& part : steps_) {
    if (part.write->constant->is_table() && !part.write->is_whole_table()) continue;
    std::unique_lock lock((*part.constant)->mutex);
    std::shared_ptr<void> token = (*part.constant)->graphs.join();
    lock.unlock();
    target_.give_to_graph({{}, std::move(token)});
  }
}

void upload::submit(bool read_now) {
  if (target_.capturing) note_graph();
  const bool has_blocks = std::ranges::any_of(steps_, [](const step& part) {
    return !part.write->held.empty() || holds_blocks(*part.constant);
  });
  if (!has_blocks) {
    copy(read_now);
    return;
  }
  for (const step& part : steps_) wait_for_uploads(targets_of(part.write->held), target_);
  if (target_.capturing) {
    for (const claimed& constant : constants_) confirm_holds(constant, target_.owner);
    for (const step& part : steps_) give_blocks_to_graph(*part.write, target_);
    copy(read_now);
    return;
  }

  event marker = target_.take_event();
  const auto dropped = std::make_shared<block_list>();
  try {
    copy(read_now);
  } catch (...) {
    // Some copies may have the new pointers, and some the old.
    for (const step& part : steps_) extras_of(*part.constant).holds.add(part.write->held);
    throw;
  }
  for (const step& part : steps_) {
    block_holds& holds = extras_of(*part.constant).holds;
    if (read_now) {
      part.write->apply_to(holds, *dropped);
      continue;
    }
    // The source may yet change, so only a pointer that is seen in it replaces another.
    for (const held_range& seen : part.write->held) {
      holds.overwrite(seen.begin, seen.end, {&seen, 1}, *dropped);
    }
  }
  // The caller has ordered this write after the old value's readers, so they end before it does.
  if (!dropped->empty()) target_.keep(std::move(marker), {{}, dropped});
}

bool try_short_upload(const update& write, const queue& target) {
  const bool is_plain = !write.constant->is_table() && write.source.type.visit == nullptr &&
                        write.held.empty() && write.bytes != 0;
  ring* const staging = is_plain ? target.ring_for(write.bytes) : nullptr;
  if (staging == nullptr) return false;
  const claimed constant = claim_to_write(*write.constant, target);
  if (constant.copies->size() != 1 || holds_blocks(constant) ||
      constant->has_owners(*write.constant)) {
    return false;
  }
  transfer only{constant.copies->front().address + write.offset, unified(write.source.data),
                write.bytes};
  if (!target.upload_through(*staging, {&only, 1}, write.bytes)) return false;
  note_shared_write(constant, {write.offset, write.offset + write.bytes}, target);
  return true;
}

}  // namespace cbank::runtime
