#include "cli/acceptance.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "binary/any_file.hpp"
#include "binary/containers/mapped_file.hpp"
#include "check/baseline.hpp"
#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "files/output_file.hpp"
#include "report/merging.hpp"
#include "report/repeats.hpp"
#include "report/text.hpp"

namespace cbank::cli {
namespace {

/// Throws, with the file's name, if it is not a baseline.
std::string read_baseline(const std::string& path) try {
  constexpr std::size_t largest = std::size_t{64} << 20;
  if (!std::filesystem::exists(path)) {
    throw std::invalid_argument("no such baseline; make one with --write-baseline");
  }
  const binary::mapped_file file(path);
  if (file.bytes().size() > largest) throw std::length_error("a baseline is past the 64 MiB limit");
  std::string text(binary::as_text(file.bytes()));
  if (binary::is_utf16(text))
    throw std::invalid_argument("the text is in UTF-16; save it as UTF-8");
  report::results none;
  check::apply_baseline(text, none);
  return text;
} catch (const std::exception& problem) {
  throw std::invalid_argument(fmt::format("{}: {}", path, problem.what()));
}

}  // namespace

acceptance::acceptance(const acceptance_options& options, std::span<const std::string> inputs)
    : options_(options), ignored_(options.ignore) {
  require_safe_output("--write-baseline", options.write_baseline, inputs);
  if (!options.baseline.empty()) baseline_ = read_baseline(options.baseline);
}

void acceptance::hide(report::results& all) const {
  report::merge_for_each_variable(all.findings);
  ignored_.apply(all);
  if (!baseline_.empty()) check::apply_baseline(baseline_, all);
  // Only now, since a baseline has an entry for each copy and each constant.
  report::merge_repeats(all.findings);
  report::merge_by_cause(all.findings);
}

void acceptance::write_baseline(report::results& all) const {
  const std::string& path = options_.write_baseline;
  // A baseline made from part of the input would drop what the rest had accepted.
  if (!all.failures.empty()) {
    all.failures.push_back({path, "not written, since some input could not be read"});
    return;
  }
  files::write_file(path, check::make_baseline(all.findings));
  all.remarks.push_back(
      fmt::format("{} now accepts {}", path, report::counted(all.findings.size(), "finding")));
  all.findings.clear();
}

void acceptance::settle(report::results& all) const {
  if (!options_.write_baseline.empty()) {
    report::merge_for_each_variable(all.findings);
    ignored_.apply(all);
    write_baseline(all);
  }
  hide(all);
}

int status_of(const report::results& all, report::severity fail_on, int otherwise) {
  if (!all.failures.empty()) return exit_bad_input;
  const auto is_gap = [](const report::finding& found) {
    return found.rule == report::rule_id::not_analysed && found.level > report::severity::note;
  };
  const auto fails = [&](const report::finding& found) {
    return found.level >= fail_on && !is_gap(found);
  };
  if (std::ranges::any_of(all.findings, fails)) return exit_findings;
  return std::ranges::any_of(all.findings, is_gap) ? exit_bad_input : otherwise;
}

}  // namespace cbank::cli
