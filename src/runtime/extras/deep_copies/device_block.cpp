#include "runtime/extras/deep_copies/device_block.hpp"

namespace cbank::runtime {
namespace {

bool is_of_another_context(const block* home, const context& current) {
  return home != nullptr && home->place != current.id && home->place != host_place;
}

}  // namespace

void require_living_origin(const block* origin, const context& current) {
  if (!is_of_another_context(origin, current) || is_living(origin->place)) return;
  fail(errc::bad_pointer,
       "the value points into a deep copy whose memory went with a device reset, or with its "
       "context. Call cbank::deep_copy again");
}

void require_reachable(const pointer& found, const block* home, const context& current) {
  if (!is_of_another_context(home, current)) return;
  if (is_living(home->place)) {
    fail(errc::bad_pointer, found.member,
         " points into a deep copy that was made for another device or context");
  }
  // CUDA may have given the address to the program since. No new deep copy ever has it.
  if (runtime_owns(found.target)) require_living_origin(home, current);
}

void check_pointers(const update& write, const context& current) {
  for (const held_range& range : write.held) {
    if (range.from_owner) require_living_origin(range.target.get(), current);
  }
  if (write.source.type.visit == nullptr) return;
  kind_cache kind;
  block_finder find;
  for_each_pointer(write.source, "", [&](const pointer& found) {
    const block* const home = find(found.target).get();
    if (kind(found.target) == memory_kind::pageable) {
      require_living_origin(home, current);
      fail(errc::bad_pointer, found.member,
           " holds a host address, which a kernel cannot follow. Set the result of "
           "cbank::deep_copy instead");
    }
    require_reachable(found, home, current);
  });
}

void wait_for_uploads(const block_list& blocks, const queue& reader) {
  for (const auto& needed : blocks) {
    if (needed->place != reader.owner.id) continue;
    CUevent uploaded = static_cast<const device_block&>(*needed).uploaded.get();
    if (reader.capturing) {
      // A graph cannot depend on work from outside it.
      const relaxed_capture relaxed;
      driver().cuEventSynchronize(uploaded);
    } else {
      driver().cuStreamWaitEvent(reader.stream, uploaded, 0U);
    }
  }
}

}  // namespace cbank::runtime
