#include "watch/rules/bad_upload.hpp"

namespace cbank::watch {
namespace {

struct advice {
  std::string cause;
  std::string fix;
};

advice advise(const events::failed_upload& failed, const copy* target) {
  switch (failed.fault) {
    case upload_fault::string_name:
      return {"The symbol is a string. Names stopped working in CUDA 5.",
              "pass the variable itself, without quotes"};
    case upload_fault::address_of_symbol:
      return {"The symbol is a temporary or a local that holds an address, as `&symbol` gives.",
              "pass the variable itself, without &"};
    case upload_fault::not_a_symbol:
      return {"The symbol is not the start of a __constant__ or __device__ variable.",
              "pass the whole variable with an offset, or use cbank::set, which takes members"};
    case upload_fault::no_code:
      return {"The module has no code that this GPU and driver can load.",
              "build for this GPU, for example with -arch=native"};
    case upload_fault::too_long:
      if (target == nullptr) break;
      return {fmt::format("It writes {}, and {} has {}.", describe(failed.bytes), target->name,
                          target->size),
              "check the byte count and the offset, or use cbank::set, which takes them from the "
              "type"};
    case upload_fault::other: break;
  }
  return {"The variable keeps its earlier value.", "check the call's arguments and its result"};
}

}  // namespace

void report_failed_upload(finding_log& log, const events::failed_upload& failed, const actor& who,
                          const copy* target) {
  const std::string name = target != nullptr ? target->name : "";
  advice help = advise(failed, target);
  const std::string detail = failed.error + help.cause;
  log.add({"failed-upload", report::severity::warning, name, {&who}, detail},
          [&](report::finding& out) {
            out.message = fmt::format("{}{} {}", failed.call, name.empty() ? "" : " to " + name,
                                      failed.error.empty() ? "overwrites what lies after it"
                                                           : "failed with " + failed.error);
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
