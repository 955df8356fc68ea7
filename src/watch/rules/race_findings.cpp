#include "watch/rules/race_findings.hpp"

#include <optional>

#include "watch/rules/advice.hpp"

namespace cbank::watch {
namespace {

using report::severity;

constexpr std::string_view unmodelled =
    "Synchronisation that cbank cannot follow, or that CUDA does not promise, may order them.";
constexpr std::string_view given_address =
    "A kernel is given its address, and may only read there.";
constexpr std::string_view equal_values = "The value does not change, so this run is unharmed.";

struct verdict {
  severity level;
  std::string_view doubt;
};

/// How surely a kernel reads what an upload changes.
std::optional<verdict> judge(const kernel_use& use, byte_range own_slot,
                             const past_upload& upload) {
  if (reads_fixed(use, upload.bytes)) {
    return upload.possible ? verdict{severity::warning, given_address}
                           : verdict{severity::error, {}};
  }
  if (!use.indexed) return std::nullopt;
  if (use.read == certainty::possible) {
    return verdict{severity::note, "The kernel computes an address, which may be in any constant."};
  }
  if (upload.possible) return verdict{severity::note, given_address};
  if (upload.bytes.size() == use.target->size) {
    if (use.read == certainty::definite) return verdict{severity::error, {}};
    return verdict{severity::warning, "The kernel computes an address that seems to be in it."};
  }
  // Streams that each upload their own part of an array most likely read only that part.
  const bool other_slot = own_slot.size() > 0 && !own_slot.overlaps(upload.bytes);
  return verdict{other_slot ? severity::note : severity::warning,
                 "The kernel computes its index, so it may read only other bytes."};
}

advice advise(const copy& target, const actor& first, const actor& second) {
  if (first.stream == second.stream) {
    if (first.graph != 0)
      return {"No edge of the graph orders these nodes.", "add an edge between the nodes"};
    return {"The copies of a batch run in any order.", "write each byte once in a batch"};
  }
  const bool python = is_python(second, target);
  const char* one_stream =
      python ? "upload inside the launch's `with stream:`, or call synchronize() between the two"
             : "upload in the launch's stream, or order the two with an event";
  if (first.kind == stream_kind::legacy && first.launched == nullptr) {
    return {
        "A copy can return before its bytes arrive, and this stream does not wait for the "
        "legacy stream.",
        one_stream};
  }
  if (second.kind == stream_kind::legacy)
    return {"The legacy stream does not wait for this stream.", one_stream};
  const char* with_event = python ? "order the two with stream.wait_event(other.record()), "
                                  : "order the two with an event, ";
  return {"All streams share one copy of a constant, and nothing orders these two.",
          (first.thread == second.thread ? with_event : "") + how_to_separate(second, target)};
}

void explain(report::finding& race, advice help, std::string_view doubt, bool uncertain) {
  race.cause = std::move(help.cause);
  if (!doubt.empty()) race.cause += fmt::format(" {}", doubt);
  if (uncertain) race.cause += fmt::format(" {}", unmodelled);
  race.fix = std::move(help.fix);
}

std::vector<std::string> row_of(const past_upload& upload) {
  return upload.who.row(upload.possible ? "launch with its address"
                                        : "upload of " + describe_bytes(upload.bytes));
}

}  // namespace

bool race_findings::add(const past_upload& upload, const past_read& read, meeting how) {
  const std::optional<verdict> judged = judge(*read.use, read.own_slot, upload);
  if (!judged) return false;
  const verdict found =
      how.same_value && upload.digest != 0 ? verdict{severity::note, equal_values} : *judged;
  const bool uncertain = doubtful_ || how.relation == order::uncertain;
  const severity level = uncertain ? std::min(found.level, severity::warning) : found.level;
  const copy& target = *read.use->target;
  log_.add({"race", level, target.name, {&upload.who, &read.who}}, [&](report::finding& race) {
    race.message = fmt::format("{} to {} is not ordered against {}, which {} it",
                               upload.possible ? "a kernel's write" : "an upload", target.name,
                               read.who.subject(),
                               judged->doubt.empty() || upload.possible ? "reads" : "may read");
    race.evidence = {row_of(upload), read.who.row("launch")};
    if (!how.upload_first) std::swap(race.evidence[0], race.evidence[1]);
    explain(race,
            how.upload_first ? advise(target, upload.who, read.who)
                             : advise(target, read.who, upload.who),
            found.doubt, uncertain);
  });
  return true;
}

void race_findings::add(const copy& target, const past_upload& first, const past_upload& second,
                        order relation) {
  if (first.possible && second.possible) return;
  const bool uncertain = doubtful_ || relation == order::uncertain;
  verdict found{uncertain ? severity::warning : severity::error, {}};
  if (first.possible || second.possible) found = {severity::warning, given_address};
  if (have_one_value(first, second)) found = {severity::note, equal_values};
  log_.add({"race", found.level, target.name, {&second.who, &first.who}},
           [&](report::finding& race) {
             race.message = fmt::format("two uploads to {} are not ordered", target.name);
             race.evidence = {row_of(first), row_of(second)};
             explain(race, advise(target, first.who, second.who), found.doubt, uncertain);
           });
}

}  // namespace cbank::watch
