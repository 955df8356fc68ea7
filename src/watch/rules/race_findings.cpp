#include "watch/rules/race_findings.hpp"

#include <optional>

#include "watch/rules/facts.hpp"

namespace cbank::watch {
namespace {

using report::severity;

struct verdict {
  severity level;
  std::optional<caveat> doubt = {};
};

/// How surely a kernel reads what an upload changes.
verdict judge(const past_read& read, const past_upload& upload, bool is_own_value) {
  const kernel_use& use = *read.use;
  if (reads_fixed(use, upload.bytes)) {
    return upload.possible ? verdict{severity::warning, caveat::given_address}
                           : verdict{severity::error};
  }
  if (use.read == certainty::possible) return verdict{severity::note, caveat::computed_address};
  if (upload.possible) return verdict{severity::note, caveat::given_address};
  // A kernel most likely reads the part that was uploaded for it, and no other.
  const bool hits_own_slot = read.own_slot.overlaps(upload.bytes);
  if (upload.bytes.size() == use.target->size || (is_own_value && hits_own_slot)) {
    if (std::max(use.read, use.written) == certainty::definite) return verdict{severity::error};
    return verdict{severity::warning, caveat::computed_address};
  }
  const bool is_other_slot = read.own_slot.size() > 0 && !hits_own_slot;
  return verdict{is_other_slot ? severity::note : severity::warning, caveat::computed_index};
}

cause why_in_one_stream(const actor& who) {
  return who.graph != 0 ? cause::missing_edge : cause::batch_overlaps;
}

/// Callers need values of their own only if both sides upload and launch. A thread that merely
/// updates a setting must go on reaching the others.
cause why_unordered(const past_upload& upload, const past_read& read, race_findings::meeting how) {
  if (upload.who.stream == read.who.stream) return why_in_one_stream(upload.who);
  const bool is_one_thread = upload.who.thread == read.who.thread;
  if (is_one_thread && read.is_displaced) return cause::objects_share;
  const bool has_own_value =
      is_one_thread ? read.stream_uploaded && !read.is_overtaken : read.thread_uploaded;
  if (has_own_value && how.uploader_launches) return why_shared(*read.use->target);
  if (!how.several_readers) return cause::upload_in_other_stream;
  return how.upload_first ? cause::upload_in_flight : cause::reader_in_flight;
}

std::vector<std::string> row_of(const past_upload& upload) {
  return upload.who.row(upload.possible ? "launch with its address"
                                        : "upload of " + describe_bytes(upload.bytes));
}

}  // namespace

void race_findings::explain(report::finding& race, const copy& target, const actor& who,
                            std::optional<caveat> doubt, bool uncertain) {
  if (doubt) race.facts.caveats.insert(*doubt);
  if (uncertain) race.facts.caveats.insert(caveat::unmodelled_order);
  race.facts.in_python = is_python(who, target);
  if (race.facts.why != why_shared(target)) return;
  place_in_binary(race, target);
  if (race.level != severity::note) log_.ask_about(target);
}

bool race_findings::add(const past_upload& upload, const past_read& read, meeting how) {
  if (!read.use->indexed && !reads_fixed(*read.use, upload.bytes)) return false;
  const copy& target = *read.use->target;
  const cause why = why_unordered(upload, read, how);
  const bool is_own_value = why == why_shared(target) || why == cause::objects_share;
  const verdict judged = judge(read, upload, is_own_value);
  // The host may well write a `__device__` flag for a kernel that is running.
  if (target.global && !is_own_value) return true;
  verdict found = judged;
  // Where kernels write it, even an equal value undoes their work.
  if (read.use->written == certainty::no) {
    if (how.same_value && upload.digest != 0) found = {severity::note, caveat::equal_values};
    if (target.global && upload.digest == 0 && found.level == severity::error)
      found = {severity::warning, caveat::unknown_values};
  }
  const bool uncertain = unseen_ordering_ || how.relation == order::uncertain;
  const severity level = uncertain ? std::min(found.level, severity::warning) : found.level;
  faults_ += level > severity::note ? 1 : 0;
  log_.add({rule_id::race, why, level, target.name, {&upload.who, &read.who}},
           [&](report::finding& race) {
             const char* verb = read.use->written != certainty::no ? "uses"
                                : !judged.doubt || upload.possible ? "reads"
                                                                   : "may read";
             race.message = fmt::format("{} to {} is not ordered against {}, which {} it",
                                        upload.possible ? "a kernel's write" : "an upload",
                                        target.name, read.who.subject(), verb);
             race.evidence = {row_of(upload), read.who.row("launch")};
             if (!how.upload_first) std::swap(race.evidence[0], race.evidence[1]);
             explain(race, target, read.who, found.doubt, uncertain);
           });
  return true;
}

void race_findings::add(const copy& target, const past_upload& first, const past_upload& second,
                        order relation, bool both_launch) {
  if ((first.possible && second.possible) || target.global) return;
  const bool uncertain = unseen_ordering_ || relation == order::uncertain;
  verdict found{uncertain ? severity::warning : severity::error};
  if (first.possible || second.possible) found = {severity::warning, caveat::given_address};
  if (have_same_value(first, second)) found = {severity::note, caveat::equal_values};
  const cause why = first.who.stream == second.who.stream ? why_in_one_stream(first.who)
                    : both_launch                         ? why_shared(target)
                                                          : cause::uploads_unordered;
  faults_ += found.level > severity::note ? 1 : 0;
  log_.add({rule_id::race, why, found.level, target.name, {&second.who, &first.who}},
           [&](report::finding& race) {
             race.message = fmt::format("two uploads to {} are not ordered", target.name);
             race.evidence = {row_of(first), row_of(second)};
             explain(race, target, second.who, found.doubt, uncertain);
           });
}

}  // namespace cbank::watch
