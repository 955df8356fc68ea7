// `cbank trim`: applies each file's plan, and says what it did.
#include <fmt/format.h>

#include <algorithm>

#include "binary/containers/mapped_file.hpp"
#include "cli/commands.hpp"
#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "files/output_file.hpp"
#include "trim/plan.hpp"

namespace cbank::cli {
namespace {

using report::grouped;
using report::printable;

void replace(const std::string& path, const binary::mapped_file& old,
             std::vector<trim::patch> patches) {
  std::ranges::sort(patches, {}, &trim::patch::offset);
  const std::string_view bytes = binary::as_text(old.bytes());
  files::output_file out(path);
  std::size_t done = 0;
  for (const trim::patch& patch : patches) {
    if (patch.offset < done) throw binary::input_error("damaged: its sections overlap");
    out.write(bytes.substr(done, patch.offset - done));
    out.write({reinterpret_cast<const char*>(&patch.flags), sizeof patch.flags});
    done = patch.offset + sizeof patch.flags;
  }
  out.write(bytes.substr(done));
  old.require_whole();
  out.commit();
}

std::string describe(const std::string& path, const trim::plan& plan, bool dry_run) {
  if (!plan.skipped.empty()) return fmt::format("{}: skipped: {}\n", printable(path), plan.skipped);
  std::size_t copies = 0;
  std::size_t unread = 0;
  std::string details;
  for (const auto& [name, constant] : plan.constants) {
    copies += constant.copies;
    unread += constant.unread;
    if (constant.copies == 1) continue;
    details += fmt::format("  {}: a set writes {} of {} copies\n", printable(name),
                           grouped(constant.copies - constant.unread), grouped(constant.copies));
    for (const auto& [reason, count] : constant.doubts) {
      details += fmt::format("    {} kept: {}\n", grouped(count), reason);
    }
  }
  const char* const verb = plan.patches.empty() ? (unread == 0 ? "trimmed" : "already trimmed")
                           : dry_run            ? "would trim"
                                                : "trimmed";
  return fmt::format("{}: {} {} of {} {}\n{}", printable(path), verb, grouped(unread),
                     grouped(copies), copies == 1 ? "copy" : "copies", details);
}

}  // namespace

int trim_command(const trim_options& options) {
  std::string text;
  std::vector<report::failure> failures;
  for (const std::string& path : options.paths) {
    try {
      const binary::mapped_file file(path);
      const trim::plan plan = trim::make_plan(file.bytes());
      if (!options.dry_run && !plan.patches.empty()) replace(path, file, plan.patches);
      text += describe(path, plan, options.dry_run);
    } catch (const std::runtime_error& problem) {
      failures.push_back({path, problem.what()});
    }
  }
  publish(text, failures);
  return failures.empty() ? exit_clean : exit_bad_input;
}

}  // namespace cbank::cli
