#include "cli/run_command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <memory>
#include <stdexcept>

#include "check/binaries.hpp"
#include "cli/early_errors.hpp"
#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "cli/program_words.hpp"
#include "files/output_file.hpp"
#include "symbols/spelling.hpp"
#include "watch/process/live_run.hpp"

namespace cbank::cli {
namespace {

namespace fs = std::filesystem;

struct run_options {
  std::string report;
  std::string record;
  acceptance_options accepted;
  report::format form = report::format::text;
  report::severity fail_on = report::severity::warning;
  bool all = false;
};

/// An output that cannot be saved is refused before the run, which may be long.
void require_outputs(const run_options& options, std::vector<std::string> inputs) {
  if (!options.accepted.baseline.empty()) inputs.push_back(options.accepted.baseline);
  std::map<fs::path, std::string_view> taken;
  for (const auto& [option, path] : {std::pair{"--report", options.report},
                                     {"--record", options.record},
                                     {"--write-baseline", options.accepted.write_baseline}}) {
    if (path.empty()) continue;
    require_safe_output(option, path, inputs);
    const auto [first, is_new] = taken.emplace(fs::weakly_canonical(fs::absolute(path)), option);
    if (!is_new)
      throw std::invalid_argument(
          fmt::format("{} and {} name the same file", first->second, option));
  }
}

/// Runs `step`, and turns its exception into a failure.
template <class Step>
void attempt(report::results& all, const Step& step) try {
  step();
} catch (const std::system_error& problem) {
  all.failures.push_back({"", problem.what()});
}

/// What a cure must run: the program itself, also if it ran under `cbank isolate` already.
std::string command_line(std::span<const std::string> words) {
  const auto mark = std::ranges::find(words, "--");
  if (mark != words.end() && fs::path(words[0]).filename() == "cbank" && words[1] == "isolate")
    words = {mark + 1, words.end()};
  std::string line;
  for (const std::string& word : words)
    line.append(line.empty() ? "" : " ").append(symbols::shell_word(word));
  return line;
}

/// A binary that cannot be read has no cure, and its findings advise a lock.
std::optional<report::binary_facts> describe_binary(const std::string& path) {
  const inputs read = read_inputs({&path, 1}, purpose::checking);
  if (read.files.empty()) return std::nullopt;
  return check::describe_binaries(read.files).front();
}

int run(const std::vector<std::string>& words, const run_options& options, bool format_given) {
  occupy_closed_descriptors();
  const acceptance accepted(options.accepted, words);
  require_outputs(options, words);
  const bool to_file = !options.report.empty();
  // Standard output is the program's.
  const report::format shown = to_file ? report::format::text : options.form;
  early_errors early(accepted);
  watch::run_request request{words, watch::default_watcher(), options.record};
  request.describe = describe_binary;
  if (shown == report::format::text)
    request.on_error = [&](const report::finding& error) { early.add(error); };

  watch::run_outcome outcome = watch::run_watched(request);
  report::results& all = outcome.results;
  all.program = command_line(words);
  std::signal(SIGPIPE, SIG_IGN);
  attempt(all, [&] { accepted.settle(all); });
  // SARIF needs a place for every finding.
  for (report::finding& found : all.findings) {
    if (options.form == report::format::sarif && found.where.file.empty()) found.where = {words[0]};
  }
  // The file comes first, since standard error may be closed or full.
  if (to_file) {
    attempt(all, [&] {
      files::write_file(options.report,
                        render(all, format_given ? options.form : report::format::json));
    });
  }
  if (shown == report::format::text) print_failures(all.failures);
  const std::string text =
      render(all, shown, {report::palette::for_descriptor(STDERR_FILENO), options.all});
  std::fwrite(text.data(), 1, text.size(), stderr);
  return status_of(all, options.fail_on, outcome.status);
}

}  // namespace

void add_run_command(CLI::App& app, std::span<char*> from_mark, int& status) {
  const auto options = std::make_shared<run_options>();
  CLI::App& command =
      *app.add_subcommand("run", "Watch a program for races and unset reads of constant memory");
  command.add_option("--report", options->report, "Also save the findings, as JSON or as --format")
      ->type_name("FILE");
  command.add_option("--record", options->record, "Save the events, for `cbank check FILE`")
      ->type_name("FILE");
  add_format_option(command, options->form);
  add_all_option(command, options->all);
  add_fail_on_option(command, options->fail_on);
  add_acceptance_options(command, options->accepted);
  command.callback([options, words = add_program_argument(command, from_mark), &command, &status] {
    status = run(words(), *options, command.count("--format") > 0);
  });
}

}  // namespace cbank::cli
