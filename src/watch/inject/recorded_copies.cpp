// What a copy or a memset writes, and what it waits for.
#include <algorithm>

#include "watch/inject/recorder.hpp"

namespace cbank::watch {
namespace {

/// With cudaDeviceSyncMemops, or its form for one allocation, a blocking call always waits.
bool always_waits(const memory_facts& to, const memory_facts& from) {
  unsigned flags = 0;
  cuCtxGetFlags(&flags);
  return (flags & CU_CTX_SYNC_MEMOPS) != 0 || to.copies_wait || from.copies_wait;
}

memory_facts facts_of(const transfer::side& side) {
  memory_facts facts = side.address != 0 ? facts_at(side.address) : memory_facts{};
  if (side.on_device && facts.kind == memory::pageable) facts.kind = memory::device;
  return facts;
}

}  // namespace

void recorder::capture_copies(std::span<const transfer> copies, CUstream stream) const {
  for (const transfer& copied : copies) {
    process.nodes.note_source(copied);
    std::vector<variable_write> writes;
    process.known_uploads.add_writes(writes, copied, source_state::captured, {});
    if (writes.empty()) continue;
    process.captured.note_copy(explicit_stream(stream), copied.from.address, writes[0].digest,
                               process.sites.here());
  }
}

void recorder::add_writes(operation& step, const transfer& copied, const origin& from) const {
  const std::size_t first = step.writes.size();
  process.known_uploads.add_writes(step.writes, copied, source_state::current, from);
  const id capture = process.known_streams.any_capture() ? thread.capture : 0;
  const std::uint64_t source = copied.from.address;
  // Other memory may be reused for anything once the call has returned.
  const bool outlives_call =
      capture != 0 && step.writes.size() == first + 1 &&
      (process.memory.pinned_at(source) != nullptr || process.mapped.at(source) != nullptr);
  for (variable_write& write : std::span(step.writes).subspan(first)) {
    write.escaped = capture != 0;
    process.captured.note_upload(
        write, from.site, capture,
        outlives_call ? byte_range{source, source + write.bytes.size()} : byte_range{});
  }
}

void recorder::submit_writes(action kind, std::span<const transfer> copies, CUstream stream) const {
  for (const transfer& copied : copies) {
    check_copy(copied);
    process.memory.give_to_device(copied.to.address);
  }
  const auto target = running(stream);
  if (!target) return capture_copies(copies, stream);
  origin from{thread.thread, target->key};
  operation step{.kind = kind};
  for (const transfer& copied : copies) {
    const modules::placement* read = process.known_modules.at(copied.from.address);
    if (read != nullptr && read->in_bank) process.emit(events::read_back{read->variable});
    if (process.known_modules.at(copied.to.address) == nullptr) continue;
    if (from.site == 0) from.site = process.sites.here();
    add_writes(step, copied, from);
  }
  process.emit(events::submit{from, std::move(step)});
}

void recorder::handshake(CUstream stream, std::span<const transfer> writes) const {
  submit_writes(action::handshake, writes, stream);
}

void recorder::copy_async(std::span<const transfer> copies, CUstream stream) const {
  submit_writes(action::work, copies, stream);
  // A copy to pageable memory does wait in practice, and programs rely on it.
  if (std::ranges::any_of(copies, [&](const transfer& copied) {
        return process.known_modules.at(copied.to.address) == nullptr &&
               process.known_uploads.kind_of(copied.to) == memory::pageable;
      })) {
    wait_for(stream, true);
  }
}

void recorder::order_streams(id first, id second) const {
  const id marker = process.known_markers.fresh();
  submit(first, {.kind = action::record, .marker = marker});
  submit(second, {.kind = action::wait, .marker = marker});
  process.emit(events::marker_end{marker});
}

void recorder::copy(const transfer& copied) const {
  const memory_facts from = facts_of(copied.from);
  memory_facts to = facts_of(copied.to);
  if (process.known_modules.at(copied.to.address) != nullptr) to.kind = memory::device;
  CUstream stream = nullptr;
  if (from.kind == memory::pageable) wait_for(stream);

  // CUDA serialises a copy between contexts with the work of each. That is taken to be sure for
  // their legacy streams only.
  std::vector<CUcontext> peers;
  for (CUcontext owner : {from.owner, to.owner}) {
    const bool between_devices = from.kind == memory::device && to.kind == memory::device;
    if (between_devices && owner != nullptr && owner != context) peers.push_back(owner);
  }
  const id own_stream =
      process.known_streams.find(explicit_stream(stream), context, thread.thread).key;
  const auto legacy_of = [&](CUcontext peer) {
    return process.known_streams.find(CU_STREAM_LEGACY, peer, 0).key;
  };
  for (CUcontext peer : peers) {
    wait_for(peer, true);
    order_streams(legacy_of(peer), own_stream);
  }
  submit_writes(action::work, {&copied, 1}, stream);
  for (CUcontext peer : peers) order_streams(own_stream, legacy_of(peer));

  if (from.kind == memory::pinned || to.kind == memory::pinned || to.kind == memory::pageable ||
      always_waits(to, from)) {
    wait_for(stream);
  } else if (from.kind == memory::managed || to.kind == memory::managed || !peers.empty()) {
    wait_for(stream, true);
  }
}

void recorder::fill(const transfer& filled) const {
  CUstream stream = nullptr;
  submit_writes(action::work, {&filled, 1}, stream);
  const memory_facts to = facts_at(filled.to.address);
  if (to.kind == memory::pinned || always_waits(to, {})) wait_for(stream);
}

}  // namespace cbank::watch
