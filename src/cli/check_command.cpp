// `cbank check`: runs the rules, then applies --ignore and the baseline.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "binary/containers/mapped_file.hpp"
#include "check/baseline.hpp"
#include "check/rules.hpp"
#include "cli/commands.hpp"
#include "cli/exit_status.hpp"
#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "files/output_file.hpp"
#include "report/filter.hpp"
#include "report/repeats.hpp"
#include "watch/analysis/replay.hpp"
#include "watch/events/trace.hpp"

namespace cbank::cli {
namespace {

/// Throws, with the file's name, if it is not a baseline.
void apply_baseline_file(const std::string& path, report::results& all) try {
  constexpr std::size_t largest = std::size_t{64} << 20;
  if (!std::filesystem::exists(path)) {
    throw std::invalid_argument("no such baseline; make one with --write-baseline");
  }
  const binary::mapped_file file(path);
  if (file.bytes().size() > largest) throw std::length_error("a baseline is past the 64 MiB limit");
  check::apply_baseline(binary::as_text(file.bytes()), all);
} catch (const std::exception& problem) {
  throw std::invalid_argument(fmt::format("{}: {}", path, problem.what()));
}

void add_trace(const std::string& path, report::results& all) try {
  report::results more = watch::check_trace(path);
  std::ranges::move(more.findings, std::back_inserter(all.findings));
  std::ranges::move(more.failures, std::back_inserter(all.failures));
  std::ranges::move(more.remarks, std::back_inserter(all.remarks));
  std::ranges::move(more.unchecked, std::back_inserter(all.unchecked));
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

void write_baseline(const std::string& path, report::results& all) {
  // One made from part of the input would drop what the rest had accepted.
  if (!all.failures.empty()) {
    all.failures.push_back({path, "not written, since some input could not be read"});
    return;
  }
  files::write_file(path, check::make_baseline(all.findings));
  all.remarks.push_back(
      fmt::format("{} now accepts {}", path, report::counted(all.findings.size(), "finding")));
  all.findings.clear();
}

}  // namespace

int check_command(const check_options& options) {
  const report::ignore_list ignored(options.ignore);
  require_safe_output("--write-baseline", options.write_baseline, options.paths);
  report::results all = analyse(options);
  ignored.apply(all);
  if (!options.baseline.empty()) apply_baseline_file(options.baseline, all);
  if (!options.write_baseline.empty()) write_baseline(options.write_baseline, all);
  // Only now, since a baseline has an entry for each copy.
  report::merge_repeats(all.findings);

  publish(render(all, options.format, report::palette::for_descriptor(STDOUT_FILENO)),
          all.failures);
  if (!all.failures.empty()) return exit_bad_input;
  if (report::any_at_least(all.findings, options.fail_on)) return exit_findings;
  return check::is_inconclusive(all.findings) ? exit_bad_input : exit_clean;
}

}  // namespace cbank::cli
