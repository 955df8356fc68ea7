#include "watch/rules/race.hpp"

#include <algorithm>

namespace cbank::watch {
namespace {

using report::severity;

constexpr std::size_t remembered_slots = 64;

constexpr std::string_view unmodelled =
    "Synchronisation that cbank cannot follow, or that CUDA does not promise, may order them.";

struct verdict {
  severity level;
  std::string_view doubt;
};

/// How surely a kernel reads what an upload changes.
std::optional<verdict> judge(const kernel_use& use, byte_range own_slot, byte_range uploaded) {
  if (reads_fixed(use, uploaded)) return verdict{severity::error, {}};
  if (!use.indexed) return std::nullopt;
  if (use.read == certainty::possible) {
    return verdict{severity::note, "The kernel computes an address, which may be in any constant."};
  }
  if (uploaded.size() == use.target->size) {
    if (use.read == certainty::definite) return verdict{severity::error, {}};
    return verdict{severity::warning, "The kernel computes an address that seems to be in it."};
  }
  // Streams that each upload their own part of an array most likely read only that part.
  const bool other_slot = own_slot.size() > 0 && !own_slot.overlaps(uploaded);
  return verdict{other_slot ? severity::note : severity::warning,
                 "The kernel computes its index, so it may read only other bytes."};
}

std::string cause_of(const actor& first, const actor& second) {
  if (first.stream == second.stream) {
    return first.in_graph ? "No edge of the graph orders these nodes."
                          : "The copies of a batch run in any order.";
  }
  if (first.kind == stream_kind::legacy && first.launched == nullptr) {
    return "A copy can return before its bytes arrive, and this stream does not wait for the "
           "legacy stream.";
  }
  if (second.kind == stream_kind::legacy) return "The legacy stream does not wait for this stream.";
  return "All streams share one copy of a constant, and nothing orders these two.";
}

std::string fix_for(const actor& first, const actor& second) {
  if (first.stream != second.stream) {
    return "use one stream, order the two with an event or a cbank::lease, or pass the value as a "
           "kernel parameter";
  }
  return first.in_graph ? "add an edge between the nodes" : "write each byte once in a batch";
}

void explain(report::finding& race, const actor& first, const actor& second, std::string_view doubt,
             bool uncertain) {
  race.cause = cause_of(first, second);
  if (!doubt.empty()) race.cause += fmt::format(" {}", doubt);
  if (uncertain) race.cause += fmt::format(" {}", unmodelled);
  race.fix = fix_for(first, second);
}

}  // namespace

race_rule::chain_history& race_rule::history::of(std::size_t chain) {
  const auto found = std::ranges::find(chains, chain, &chain_history::chain);
  return found != chains.end() ? *found : chains.emplace_back(chain_history{.chain = chain});
}

template <class Visit>
void race_rule::for_unordered_uploads(const history& past, const clock& follows, byte_range bytes,
                                      const Visit& visit) {
  for (const chain_history& chain : past.chains) {
    if (follows.after({chain.chain, chain.last_upload}) == order::ordered) continue;
    chain.uploads.for_each(bytes, [&](byte_range, const past_upload& upload) {
      const order relation = follows.after(upload.when);
      if (relation != order::ordered) visit(upload, relation);
    });
  }
}

void race_rule::on_upload(const access& upload, const copy& target, const variable_write& write) {
  if (target.global) return;
  history& past = histories_[target.variable];
  const past_upload now{upload.who, upload.when, write.bytes};
  for (const chain_history& chain : past.chains) {
    for (const past_read& read : chain.reads) {
      const order relation = upload.follows.after(read.when);
      if (relation != order::ordered) report_read(now, read, relation, false);
    }
  }
  for_unordered_uploads(past, upload.follows, write.bytes,
                        [&](const past_upload& earlier, order relation) {
                          report_uploads(target, earlier, now, relation);
                        });

  chain_history& own = past.of(upload.when.chain);
  own.last_upload = upload.when.tick;
  own.uploads.assign(write.bytes, now);
  std::erase_if(past.slots, [&](const auto& slot) { return slot.first == upload.who.stream; });
  if (past.slots.size() == remembered_slots) past.slots.erase(past.slots.begin());
  past.slots.emplace_back(upload.who.stream, write.bytes);
}

void race_rule::on_use(const access& launch, const kernel_use& use) {
  if (use.target->global || use.read == certainty::no) return;
  history& past = histories_[use.variable];
  const auto slot =
      std::ranges::find(past.slots, launch.who.stream, &std::pair<id, byte_range>::first);
  const past_read now{launch.who, launch.when, &use,
                      slot == past.slots.end() ? byte_range{} : slot->second};
  for_unordered_uploads(
      past, launch.follows, {0, use.target->size},
      [&](const past_upload& upload, order relation) { report_read(upload, now, relation, true); });

  std::vector<past_read>& reads = past.of(launch.when.chain).reads;
  const auto same_kernel = std::ranges::find(reads, &use, &past_read::use);
  if (same_kernel == reads.end()) {
    reads.push_back(now);
  } else {
    *same_kernel = now;
  }
}

void race_rule::report_read(const past_upload& upload, const past_read& read, order relation,
                            bool upload_first) {
  const std::optional<verdict> found = judge(*read.use, read.own_slot, upload.bytes);
  if (!found) return;
  const bool uncertain = doubtful_ || relation == order::uncertain;
  const severity level = uncertain ? std::min(found->level, severity::warning) : found->level;
  const std::string& name = read.use->target->name;
  log_.add({"race", level, name, {&upload.who, &read.who}}, [&](report::finding& race) {
    race.message = fmt::format("an upload to {} is not ordered against {}, which {} it", name,
                               read.who.subject(), found->doubt.empty() ? "reads" : "may read");
    race.evidence = {upload.who.row("upload of " + describe(upload.bytes)), read.who.row("launch")};
    if (!upload_first) std::swap(race.evidence[0], race.evidence[1]);
    explain(race, upload_first ? upload.who : read.who, upload_first ? read.who : upload.who,
            found->doubt, uncertain);
  });
}

void race_rule::report_uploads(const copy& target, const past_upload& first,
                               const past_upload& second, order relation) {
  const bool uncertain = doubtful_ || relation == order::uncertain;
  const severity level = uncertain ? severity::warning : severity::error;
  log_.add({"race", level, target.name, {&second.who, &first.who}}, [&](report::finding& race) {
    race.message = fmt::format("two uploads to {} are not ordered", target.name);
    race.evidence = {first.who.row("upload of " + describe(first.bytes)),
                     second.who.row("upload of " + describe(second.bytes))};
    explain(race, first.who, second.who, {}, uncertain);
  });
}

}  // namespace cbank::watch
