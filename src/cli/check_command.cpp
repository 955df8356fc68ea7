// `cbank check`: runs the rules, then applies --ignore and the baseline.
#include <unistd.h>

#include <algorithm>
#include <set>

#include "check/rules.hpp"
#include "cli/commands.hpp"
#include "cli/exit_status.hpp"
#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "watch/analysis/replay.hpp"
#include "watch/events/trace.hpp"

namespace cbank::cli {
namespace {

void add_trace(const std::string& path, report::results& all) try {
  report::results more = watch::check_trace(path);
  std::ranges::move(more.findings, std::back_inserter(all.findings));
  std::ranges::move(more.failures, std::back_inserter(all.failures));
  std::ranges::move(more.remarks, std::back_inserter(all.remarks));
  std::ranges::move(more.unchecked, std::back_inserter(all.unchecked));
  std::ranges::move(more.binaries, std::back_inserter(all.binaries));
} catch (const std::runtime_error& problem) {
  all.failures.push_back({path, problem.what()});
}

report::results analyse(const check_options& options) {
  std::vector<std::string> binaries;
  std::vector<std::string> traces;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : options.paths) {
    std::error_code ignored;
    if (!watch::is_trace(path)) {
      binaries.push_back(path);
    } else if (seen.insert(std::filesystem::canonical(path, ignored)).second) {
      traces.push_back(path);
    }
  }
  inputs read = read_inputs(binaries, purpose::checking);
  report::results all = check::check_files(read.files, options.budget);
  all.failures = std::move(read.failures);
  for (const std::string& path : traces) add_trace(path, all);
  return all;
}

}  // namespace

int check_command(const check_options& options) {
  const acceptance accepted(options.accepted, options.paths);
  report::results all = analyse(options);
  accepted.settle(all);

  publish(
      render(all, options.format, {report::palette::for_descriptor(STDOUT_FILENO), options.all}),
      all.failures);
  return status_of(all, options.fail_on, exit_clean);
}

}  // namespace cbank::cli
