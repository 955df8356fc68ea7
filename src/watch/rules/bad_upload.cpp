#include "watch/rules/bad_upload.hpp"

#include "report/text.hpp"
#include "watch/rules/facts.hpp"

namespace cbank::watch {
namespace {

cause why_failed(const events::failed_upload& failed, const upload_target& meant) {
  switch (failed.fault) {
    case upload_fault::string_name: return cause::symbol_in_quotes;
    case upload_fault::address_of_symbol: return cause::address_of_symbol;
    case upload_fault::not_a_symbol:
      if (meant.known_later) return cause::symbol_before_main;
      // Without symbols, the start of a variable cannot be told from its middle.
      return !failed.place.object.empty() && failed.place.symbol.empty() ? cause::symbol_unknown
                                                                         : cause::symbol_inside;
    case upload_fault::no_code: return cause::no_code_for_gpu;
    case upload_fault::too_long:
      return meant.named != nullptr ? cause::long_upload : cause::call_refused;
    case upload_fault::other: break;
  }
  return cause::call_refused;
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
  log.add({rule_id::failed_upload,
           why_failed(failed, target),
           overwrites ? report::severity::error : report::severity::warning,
           name,
           {&who},
           failed.error},
          [&](report::finding& out) {
            out.message =
                fmt::format("{}{} {}", failed.call, name.empty() ? "" : " to " + name, outcome);
            out.evidence = {who.row("call")};
            if (target.named == nullptr) return;
            out.facts.in_python = is_python(who, *target.named);
            out.facts.size = target.named->size;
            out.facts.offset = failed.bytes.begin;
            out.facts.length = failed.bytes.size();
          });
}

void report_dangling_source(finding_log& log, const copy& target, const actor& recorder,
                            const actor& launcher) {
  log.add({rule_id::dangling_source,
           cause::dead_source,
           report::severity::error,
           target.name,
           {&recorder, &launcher}},
          [&](report::finding& out) {
            out.message = fmt::format("a graph copies into {} from a stack frame that has returned",
                                      target.name);
            out.evidence = {{"copy node made", "", "", recorder.called_by().place},
                            launcher.row("graph launch")};
          });
}

void report_full_bank(finding_log& log, const events::full_bank& full, const actor& who) {
  const std::string name = full.largest.empty() ? "" : full.largest.front().name;
  log.add({rule_id::bank_overflow, cause::full_bank, report::severity::error, name, {&who}},
          [&](report::finding& out) {
            out.message =
                fmt::format("a module cannot be loaded, since it has {} bytes of constants",
                            report::grouped(full.bytes));
            out.evidence = {who.row("load")};
            for (const variable_info& constant : full.largest)
              out.evidence.push_back({constant.name, report::counted(constant.size, "byte")});
          });
}

}  // namespace cbank::watch
