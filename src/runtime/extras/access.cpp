#include "runtime/extras/access.hpp"

#include <algorithm>

#include "runtime/extras/deep_copies/device_block.hpp"
#include "runtime/extras/tables/table_access.hpp"
#include "runtime/extras/upload.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/addresses.hpp"
#include "runtime/owners/copy_calls.hpp"
#include "runtime/owners/lone_copies.hpp"
#include "runtime/owners/scopes.hpp"
#include "runtime/owners/stored_bytes.hpp"

namespace cbank::runtime {
namespace {

/// A call's updates, apart by whether their constants have owners.
class sorted_updates {
 public:
  sorted_updates(std::span<const update> all, const queue& target) : shared(all) {
    const auto is_named = [&](const update& write) {
      return with_name_of(*write.constant, [&] { return is_owned(*write.constant, target.owner); });
    };
    if (std::ranges::none_of(all, is_named)) return;
    for (const update& write : all) {
      if (!is_named(write)) {
        rest_.push_back(write);
        continue;
      }
      with_name_of(*write.constant, [&] {
        owned(*write.constant, target).require_write_access();
        check_pointers(write, target.owner);
      });
      named.push_back(&write);
    }
    shared = rest_;
  }

  std::span<const update> shared;
  std::vector<const update*> named;

 private:
  std::vector<update> rest_;
};

void write_named(const update& write, const queue& target, write_kind kind) {
  if (write.bytes == 0) return;
  std::shared_ptr<const block_list> blocks;
  if (!write.held.empty()) {
    blocks = std::make_shared<const block_list>(targets_of(write.held));
    wait_for_uploads(*blocks, target);
    if (target.capturing) {
      record& constant = *write.constant;
      extras_of(constant, residence_of(constant, target.owner))
          .holds.confirm([&](const held_range& range) {
            return may_be_stored(constant, target.owner, {range.begin, range.end},
                                 [&](auto bytes) { return points_into(bytes, *range.target); });
          });
      give_blocks_to_graph(write, target);
    }
  }
  const bool is_read_now = kind != write_kind::copy_in_order;
  const auto perform = [&](CUdeviceptr to) {
    transfer only{to, unified(write.source.data), write.bytes};
    const turn writing(target.owner.writers, target.key);
    is_read_now ? target.upload({&only, 1}) : target.copy({&only, 1});
  };
  owned(*write.constant, target)
      .write({.bytes = {write.offset, write.offset + write.bytes},
              .perform = std::ref(perform),
              .source = is_read_now ? write.source.data : nullptr,
              .is_private = kind == write_kind::set,
              .needs = std::move(blocks)});
}

void follow_on_host(const update& write, const queue& target) {
  record& constant = *write.constant;
  if (write.is_from_device || write.bytes == 0 || constant.is_table()) return;
  if (constant.was_named && bank_in(ledger_of(target.owner), constant) != nullptr) return;
  catalogue::instance().follow_on_host(
      constant, write.offset, {static_cast<const std::byte*>(write.source.data), write.bytes});
}

}  // namespace

void check_updates(std::span<const update> updates, const queue& target) {
  const sorted_updates sorted(updates, target);
  const upload checked(sorted.shared, target);
}

void write_updates(std::span<const update> updates, const queue& target, write_kind kind) {
  if (!target.capturing) {
    catch_up(target.owner);
    follow_new_libraries(target.owner);
  }
  const bool is_read_now = kind != write_kind::copy_in_order;
  for (const update& write : updates) {
    if (has_named_addresses() && is_read_now && !write.constant->is_table())
      note_stored_pointers({static_cast<const std::byte*>(write.source.data), write.bytes});
  }
  for (;;) {
    const sorted_updates sorted(updates, target);
    const bool is_short = is_read_now && sorted.shared.size() == 1;
    if (!sorted.shared.empty() && !(is_short && try_short_upload(sorted.shared.front(), target))) {
      upload prepared(sorted.shared, target);
      if (prepared.has_owners()) continue;
      prepared.submit(is_read_now);
    }
    for (const update* write : sorted.named)
      with_name_of(*write->constant, [&] { write_named(*write, target, kind); });
    break;
  }
  if (target.capturing) return;
  for (const update& write : updates) follow_on_host(write, target);
}

void read_selection(const selection& source, const queue& reader, const copier& perform) {
  record& constant = *source.constant;
  if (const auto copies = claim_if_shared(constant, reader.owner, reader.capturing))
    return perform(address_to_read(source, *copies, reader));
  owned(constant, reader).read(false, [&](CUdeviceptr first) { perform(first + source.offset); });
}

}  // namespace cbank::runtime
