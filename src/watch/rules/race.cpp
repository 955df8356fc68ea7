#include "watch/rules/race.hpp"

#include <algorithm>

#include "watch/model/ordering.hpp"

namespace cbank::watch {
namespace {

constexpr std::size_t remembered_slots = 2 * ordering::chain_limit;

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
    if (part != write.bytes || !have_one_value(first, now)) return;
    repeats = true;
    now.since = first.since;
  });
  if (!repeats) past.values.assign(write.bytes, now);
  return now;
}

void race_rule::on_upload(const access& upload, const copy& target, const variable_write& write) {
  if (target.global) return;
  history& past = histories_[target.variable];
  const past_upload now = remember(past, upload, write);
  bool noted = false;
  for (const chain_history& chain : past.chains) {
    for_unordered_uploads(chain, upload.follows, write.bytes,
                          [&](const past_upload& earlier, order relation) {
                            findings_.add(target, earlier, now, relation);
                          });
    if (noted && !chain.own_slots.overlaps(write.bytes)) continue;
    for (const past_read& read : chain.reads) {
      const order relation = upload.follows.after(read.when);
      if (relation == order::ordered) continue;
      noted |= findings_.add(now, read, {relation, false, read.number > now.since.number});
    }
  }

  chain_history& own = past.of(upload);
  own.last_upload = upload.when.tick;
  own.uploaded = own.uploaded.joined(write.bytes);
  own.uploads.assign(write.bytes, now);
  past.slots[upload.who.stream] = write.bytes;
  if (past.slots.size() > remembered_slots) past.slots.erase(past.slots.begin());
}

void race_rule::on_use(const access& launch, const kernel_use& use) {
  if (use.target->global || use.read == certainty::no) return;
  history& past = histories_[use.variable];
  const auto slot = past.slots.find(launch.who.stream);
  const past_read now{launch.who, launch.when, &use,
                      slot == past.slots.end() ? byte_range{} : slot->second, ++accesses_};
  const byte_range whole{0, use.target->size};
  const byte_range meant = use.fixed.empty() && now.own_slot.size() > 0 ? now.own_slot : whole;
  chain_history& own = past.of(launch);

  const auto has_that_value = [&](const past_upload& upload) {
    bool equal = launch.follows.after(upload.since.when) == order::ordered;
    own.uploads.for_each(upload.bytes, [&](byte_range, const past_upload& earlier) {
      equal |= earlier.since.number == upload.since.number;
    });
    return equal;
  };
  bool noted = false;
  for (const chain_history& chain : past.chains) {
    for_unordered_uploads(chain, launch.follows, noted ? meant : whole,
                          [&](const past_upload& upload, order relation) {
                            noted |= findings_.add(upload, now,
                                                   {relation, true, has_that_value(upload)});
                          });
  }

  own.last_read = launch.when.tick;
  own.own_slots = own.own_slots.joined(meant);
  const auto same_kernel = std::ranges::find(own.reads, &use, &past_read::use);
  if (same_kernel == own.reads.end()) {
    own.reads.push_back(now);
  } else {
    *same_kernel = now;
  }
}

}  // namespace cbank::watch
