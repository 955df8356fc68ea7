#include "watch/rules/race.hpp"

#include <algorithm>

#include "watch/model/ordering.hpp"

namespace cbank::watch {
namespace {

constexpr std::size_t remembered_slots = 2 * ordering::chain_limit;
/// An access that races with this many others has been reported. The rest would only cost time.
constexpr std::uint64_t most_faults = 32;

}  // namespace

race_rule::chain_history& race_rule::history::of(const access& work) {
  const std::size_t chain = work.when.chain;
  const auto found = std::ranges::find(chains, chain, &chain_history::chain);
  if (found == chains.end()) return chains.emplace_back(chain_history{.chain = chain});
  if (work.follows.is_complete({chain, std::max(found->last_upload, found->last_read)})) {
    *found = {.chain = chain};
  }
  return *found;
}

race_rule::last_upload& race_rule::upload_index::note(id caller, const access& upload,
                                                      byte_range bytes) {
  if (size() == remembered_slots && !contains(caller)) erase(begin());
  last_upload& last = (*this)[caller];
  last = {bytes, upload.when, upload.who.stream, upload.who.called_at, last.launches};
  return last;
}

race_rule::last_upload* race_rule::upload_index::of(id caller) {
  const auto found = find(caller);
  return found != end() ? &found->second : nullptr;
}

race_rule::last_upload* race_rule::history::caller_of(const actor& upload, const actor& launch) {
  return upload.thread != launch.thread ? by_thread.of(upload.thread) : by_stream.of(upload.stream);
}

template <class Visit>
void race_rule::for_unordered_uploads(const chain_history& chain, const position& follows,
                                      byte_range bytes, const Visit& visit) {
  if (!chain.uploaded.overlaps(bytes)) return;
  if (follows.after({chain.chain, chain.last_upload}) == order::ordered) return;
  chain.uploads.for_each(bytes, [&](byte_range, const past_upload& upload) {
    const order relation = follows.after(upload.when);
    if (relation != order::ordered) visit(upload, relation);
  });
}

past_upload race_rule::remember(history& past, const access& upload, const variable_write& write) {
  past_upload now{upload.who,   upload.when,    write.bytes,
                  write.digest, write.possible, {++accesses_, upload.when}};
  bool repeats = false;
  past.values.for_each(write.bytes, [&](byte_range part, const past_upload& first) {
    if (part != write.bytes || !have_same_value(first, now)) return;
    repeats = true;
    now.since = first.since;
  });
  if (!repeats) past.values.assign(write.bytes, now);
  return now;
}

past_read race_rule::remember(history& past, const access& launch, const kernel_use& use) {
  last_upload* const in_thread = past.by_thread.of(launch.who.thread);
  last_upload* const in_stream = past.by_stream.of(launch.who.stream);
  past_read now{launch.who,           launch.when,         &use, {}, ++accesses_,
                in_thread != nullptr, in_stream != nullptr};
  if (in_stream != nullptr) {
    now.own_slot = in_stream->bytes;
    now.is_overtaken = in_thread != nullptr && in_thread->stream != launch.who.stream &&
                       in_thread->bytes.overlaps(in_stream->bytes);
    now.is_displaced = now.is_overtaken && in_thread->called_at != nullptr &&
                       in_stream->called_at != nullptr && !in_thread->called_at->empty() &&
                       !in_stream->called_at->empty() &&
                       in_thread->called_at->front().place == in_stream->called_at->front().place;
  } else if (past.latest && launch.follows.after(past.latest->second) == order::ordered) {
    now.own_slot = past.latest->first;
  }
  if (past.first_reader == 0) past.first_reader = launch.who.stream;
  past.several_readers |= past.first_reader != launch.who.stream;
  for (last_upload* const caller : {in_thread, in_stream}) {
    if (caller == nullptr) continue;
    caller->launches = true;
    if (!caller->raced_launch) continue;
    auto& [upload, reader, how] = *caller->raced_launch;
    how.uploader_launches = true;
    findings_.add(upload, reader, how);
    caller->raced_launch.reset();
  }
  return now;
}

void race_rule::on_upload(const access& upload, const copy& target, const variable_write& write) {
  if (target.global && write.possible) return;
  history& past = histories_[target.variable];
  const past_upload now = remember(past, upload, write);
  last_upload& in_thread = past.by_thread.note(upload.who.thread, upload, write.bytes);
  last_upload& in_stream = past.by_stream.note(upload.who.stream, upload, write.bytes);
  past.latest = {write.bytes, upload.when};
  bool noted = false;
  const std::uint64_t enough = findings_.faults() + most_faults;
  for (const chain_history& chain : past.chains) {
    if (findings_.faults() >= enough) break;
    for_unordered_uploads(
        chain, upload.follows, write.bytes, [&](const past_upload& earlier, order relation) {
          const last_upload* const other =
              in_thread.launches && earlier.who.thread != now.who.thread
                  ? past.by_thread.of(earlier.who.thread)
                  : nullptr;
          findings_.add(target, earlier, now, relation, other != nullptr && other->launches);
        });
    if (noted && !chain.own_slots.overlaps(write.bytes)) continue;
    for (const past_read& read : chain.reads) {
      const order relation = upload.follows.after(read.when);
      if (relation == order::ordered) continue;
      last_upload& caller = read.who.thread != now.who.thread ? in_thread : in_stream;
      const race_findings::meeting how{relation, false, read.number > now.since.number,
                                       caller.launches, past.several_readers};
      if (!findings_.add(now, read, how)) continue;
      noted = true;
      if (!caller.launches && !caller.raced_launch) caller.raced_launch = {now, read, how};
    }
  }
  chain_history& own_chain = past.of(upload);
  own_chain.last_upload = upload.when.tick;
  own_chain.uploaded = own_chain.uploaded.joined(write.bytes);
  own_chain.uploads.assign(write.bytes, now);
}

void race_rule::on_use(const access& launch, const kernel_use& use) {
  if (use.target->global ? !histories_.contains(use.variable) : use.read == certainty::no) return;
  history& past = histories_[use.variable];
  const past_read now = remember(past, launch, use);
  const byte_range whole{0, use.target->size};
  const byte_range meant = use.fixed.empty() && now.own_slot.size() > 0 ? now.own_slot : whole;
  chain_history& own_chain = past.of(launch);

  const auto has_that_value = [&](const past_upload& upload) {
    bool equal = launch.follows.after(upload.since.when) == order::ordered;
    own_chain.uploads.for_each(upload.bytes, [&](byte_range, const past_upload& earlier) {
      equal |= earlier.since.number == upload.since.number;
    });
    return equal;
  };
  bool noted = false;
  const std::uint64_t enough = findings_.faults() + most_faults;
  for (const chain_history& chain : past.chains) {
    if (findings_.faults() >= enough) break;
    for_unordered_uploads(chain, launch.follows, noted ? meant : whole,
                          [&](const past_upload& upload, order relation) {
                            const last_upload* const caller = past.caller_of(upload.who, now.who);
                            noted |= findings_.add(
                                upload, now,
                                {relation, true, has_that_value(upload),
                                 caller != nullptr && caller->launches, past.several_readers});
                          });
  }

  own_chain.last_read = launch.when.tick;
  own_chain.own_slots = own_chain.own_slots.joined(meant);
  const auto same_kernel = std::ranges::find(own_chain.reads, &use, &past_read::use);
  if (same_kernel == own_chain.reads.end()) {
    own_chain.reads.push_back(now);
  } else {
    *same_kernel = now;
  }
}

}  // namespace cbank::watch
