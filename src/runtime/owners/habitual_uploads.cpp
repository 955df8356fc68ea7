// The uploads of habits.hpp.

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/base/cache_entry.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/habits.hpp"
#include "runtime/owners/habitual_use.hpp"
#include "runtime/owners/launches.hpp"
#include "runtime/owners/shared.hpp"

namespace cbank::runtime {
namespace {

/// Until its module has owners, a ledger only needs to know that these bytes were uploaded.
struct noted_upload {
  const variable* to;
  std::uint64_t changes;  ///< The catalogue's.
  std::uint64_t context;
  byte_range bytes;
};

noted_upload& place_of_noted(const variable& to) noexcept {
  thread_local std::array<noted_upload, 16> recent{};
  return cache_entry(recent, reinterpret_cast<std::uintptr_t>(&to));
}

bool upload_without_owners(const plain_upload& request) {
  const noted_upload& last = place_of_noted(request.to);
  if (last.to != &request.to || last.changes != catalogue::instance().changes() ||
      last.bytes.joined(request.bytes) != last.bytes || last.context != current_context_id() ||
      (request.stream != CU_STREAM_LEGACY && is_capturing(request.stream))) {
    return false;
  }
  const unrouted plain(*request.to.home);
  if (plain) request.perform(0);
  return static_cast<bool>(plain);
}

/// Calls the driver directly, as cudart would after looking the variable up. After a failure it
/// makes the program's own call, so that cudart reports the error. That the driver reads a pageable
/// source when cudart's call would rests on experiment.
void copy_as_cudart(const plain_upload& request, CUdeviceptr to, bool is_pageable) {
  const std::size_t bytes = request.bytes.size();
  const auto copy = [&] {
    return is_pageable
               ? driver().cuMemcpyHtoDAsync.attempt(to, request.source, bytes, request.stream)
               : driver().cuMemcpyAsync.attempt(to, unified(request.source), bytes, request.stream);
  };
  if (request.blocks || request.is_by_driver || copy() != CUDA_SUCCESS) request.perform(to);
}

/// Whether the upload would change nothing: the owner's bytes are these, and are the latest too.
bool repeats_last(const plain_upload& request, const habit& known, std::size_t index) {
  const std::scoped_lock lock(known.books->mutex);
  const site& where = *known.where;
  const auto position = std::ranges::find(where.named, index);
  if (where.layout != known.layout || position == where.named.end() || !where.exposed.empty())
    return false;
  const holding* const held =
      known.viewers[static_cast<std::size_t>(position - where.named.begin())].own;
  if (held == nullptr || held->last_upload != where.members[index].of->uploads) return false;
  bool is_same = held->last_bytes == request.bytes;
  held->own.runs().for_each_part(request.bytes, [&](byte_range part, const piece_ref* last) {
    is_same = is_same && last != nullptr && !(*last)->must_be_kept() &&
              std::memcmp((*last)->bytes.data() + (part.begin - (*last)->offset),
                          static_cast<const std::byte*>(request.source) +
                              (part.begin - request.bytes.begin),
                          part.size()) == 0;
  });
  return is_same;
}

bool upload_named(const plain_upload& request, habitual_use& held, std::size_t index) {
  const site& where = *held->where;
  account& variable = *where.members[index].of;
  const byte_range bytes = request.bytes;
  const bool is_read_now = is_read_at_once(kind_of(unified(request.source)), request.blocks);
  if (request.blocks && (held->is_bound || !is_read_now)) return false;
  // On the legacy stream, a copy also orders the other streams.
  if (is_read_now && !request.blocks && request.stream != CU_STREAM_LEGACY &&
      repeats_last(request, *held, index)) {
    return true;
  }
  habit::viewer writer{};
  if (!held.take(true, [&] {
        const auto position = std::ranges::find(where.named, index);
        if (position != where.named.end())
          writer = held->viewers[static_cast<std::size_t>(position - where.named.begin())];
        return writer.own != nullptr && !variable.is_state && where.exposed.empty();
      })) {
    return false;
  }
  slot& copy = held->in->slots[index];
  const auto copy_to = [&](CUdeviceptr to) { copy_as_cudart(request, to, is_read_now); };
  const std::shared_ptr<piece> fresh = is_read_now
                                           ? std::make_shared<piece>(bytes.begin)
                                           : staged_piece(bytes, held.on(), std::ref(copy_to));
  if (is_read_now) fresh->bytes.reserve(bytes.size());
  copy_to(copy.address + bytes.begin);
  if (is_read_now) read_into(*fresh, request.source, bytes.size());
  held.finish([&] {
    const auto seen = [&] { return stamp_of(writer.owner_id, writer.own, variable); };
    const bool is_full = bytes == variable.whole() || copy.filled_for == seen();
    note_upload(variable, *writer.own, bytes, fresh, false);
    copy.holds.assign(bytes, fresh);
    copy.filled_for = is_full ? seen() : stamp();
  });
  return true;
}

/// If the thread launches on an extra load, one call writes that too. Else the launch would have to
/// fetch the bytes.
bool upload_to_both(const plain_upload& request, habitual_use& held, std::size_t index,
                    const claimed& copies) {
  site& where = *held->where;
  std::uint64_t writes = 0;
  const auto is_current = [&] { return held->in->shared_writes == (writes = where.shared_writes); };
  if (request.blocks || request.stream == CU_STREAM_LEGACY || held->in == where.original.get() ||
      kind_of(unified(request.source)) != memory_kind::pageable || !held.take(true, is_current)) {
    return false;
  }
  site_load& in = *held->in;
  const auto to = [&](const site_load& target) {
    return transfer{target.slots[index].address + request.bytes.begin, unified(request.source),
                    request.bytes.size()};
  };
  std::array both{to(*where.original), to(in)};
  {
    const turn writing(held.on().owner.writers, held.on().key);
    held.on().upload(both);
  }
  note_shared_write(copies, request.bytes, held.on());
  held.finish([&] {
    if (where.shared_writes != writes + 1) return;  // Another thread has written too.
    in.shared_writes = where.shared_writes;
    in.slots[index].writes = where.members[index].of->writes;
  });
  return true;
}

bool upload_shared(const plain_upload& request, habitual_use& held, std::size_t index) {
  record& constant = *request.to.constant;
  const claimed copies = claim_to_read(constant, held.on().owner, false);
  if (copies->has_owners(constant) || copies.copies->size() != 1) return false;
  if (upload_to_both(request, held, index, copies)) return true;
  copy_as_cudart(request, copies.copies->front().address + request.bytes.begin, false);
  note_shared_write(copies, request.bytes, held.on());
  return true;
}

}  // namespace

void form_habit(const variable& to, byte_range bytes) {
  const noted_upload now{&to, catalogue::instance().changes(), current_context_id(), bytes};
  if (to.twin == nullptr && to.constant->made_by == origin::plain) place_of_noted(to) = now;
}

bool upload_as_before(const plain_upload& request) {
  if (!request.to.home->has_owners) return upload_without_owners(request);
  habitual_use held(*request.to.home, request.stream);
  if (!held || (held->is_borrowed && !request.to.constant->was_named)) return false;
  const std::vector<site::member>& members = held->where->members;
  const auto member = std::ranges::find(members, &request.to, &site::member::declared);
  if (member == members.end()) return false;
  const auto index = static_cast<std::size_t>(member - members.begin());
  return request.to.constant->was_named ? upload_named(request, held, index)
                                        : upload_shared(request, held, index);
}

}  // namespace cbank::runtime
