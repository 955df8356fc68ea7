#include "watch/rules/bad_upload.hpp"

#include "watch/rules/advice.hpp"

namespace cbank::watch {
namespace {

advice advise_on_symbol(const host_place& place, bool known_later) {
  if (known_later) {
    return {
        "CUDA does not know the variable yet. Each .cu file registers its own in a static "
        "initialiser, which can run after this call.",
        "upload it once main has begun"};
  }
  // Without symbols, the start of a variable cannot be told from its middle.
  if (!place.object.empty() && place.symbol.empty()) {
    return {
        "The symbol is not the start of a variable that CUDA knows. Before main, it may not "
        "know any yet.",
        "pass the whole variable with an offset, once main has begun"};
  }
  return {"The symbol is not the start of a __constant__ or __device__ variable.",
          "pass the whole variable with an offset, or use cbank::set, which takes members"};
}

advice advise(const events::failed_upload& failed, const actor& who, const upload_target& meant) {
  const copy* target = meant.named;
  switch (failed.fault) {
    case upload_fault::string_name:
      return {"The symbol is a string. Names stopped working in CUDA 5.",
              "pass the variable itself, without quotes"};
    case upload_fault::address_of_symbol:
      return {"The symbol is a temporary or a local that holds an address, as `&symbol` gives.",
              "pass the variable itself, without &"};
    case upload_fault::not_a_symbol: return advise_on_symbol(failed.place, meant.known_later);
    case upload_fault::no_code:
      return {"The module has no code that this GPU and driver can load.",
              "build for this GPU, for example with -arch=native"};
    case upload_fault::too_long:
      if (target == nullptr) break;
      return {fmt::format("It writes {}, and {} has {}.", describe_bytes(failed.bytes),
                          target->name, target->size),
              how_to_measure(who, *target)};
    case upload_fault::other: break;
  }
  return {"The variable keeps its earlier value.", "check the call's arguments and its result"};
}

}  // namespace

void report_failed_upload(finding_log& log, const events::failed_upload& failed, const actor& who,
                          const upload_target& target) {
  std::string name = target.known_later ? failed.place.symbol : "";
  if (target.named != nullptr) name = target.named->name;
  std::string outcome = "failed with " + failed.error;
  const bool overwrites = failed.error.empty() && target.next != nullptr;
  if (failed.error.empty())
    outcome = "overwrites " + (overwrites ? target.next->name : "what lies after it");
  advice help = advise(failed, who, target);
  const std::string detail = failed.error + help.cause;
  log.add({"failed-upload",
           overwrites ? report::severity::error : report::severity::warning,
           name,
           {&who},
           detail},
          [&](report::finding& out) {
            out.message =
                fmt::format("{}{} {}", failed.call, name.empty() ? "" : " to " + name, outcome);
            out.evidence = {who.row("call")};
            out.cause = std::move(help.cause);
            out.fix = std::move(help.fix);
          });
}

void report_dangling_source(finding_log& log, const copy& target, const actor& recorder,
                            const actor& launcher) {
  log.add({"dangling-source", report::severity::error, target.name, {&recorder, &launcher}},
          [&](report::finding& out) {
            out.message = fmt::format("a graph copies into {} from a stack frame that has returned",
                                      target.name);
            out.evidence = {{"copy node made", "", "", recorder.called_by().place},
                            launcher.row("graph launch")};
            out.cause =
                "A graph keeps the source's address, not its bytes, and reads it at each "
                "launch.";
            out.fix =
                "keep the source alive as long as the graph, or use cbank::set, which gives "
                "the graph its own bytes";
          });
}

}  // namespace cbank::watch
