#include "cli/run_command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <stdexcept>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "files/output_file.hpp"
#include "report/filter.hpp"
#include "watch/process/live_run.hpp"

namespace cbank::cli {
namespace {

namespace fs = std::filesystem;

struct run_options {
  std::string program;
  std::string report;
  std::string record;
  std::vector<std::string> ignored;
  report::format form = report::format::text;
  report::severity fail_on = report::severity::error;
};

int run(const std::vector<std::string>& words, const run_options& options, bool format_given) {
  const report::ignore_list ignored(options.ignored);
  const bool to_file = !options.report.empty();
  // A report that cannot be saved is refused before the run, which may be long.
  require_safe_output("--report", options.report, words);
  require_safe_output("--record", options.record, words);
  if (to_file && !options.record.empty() &&
      fs::weakly_canonical(fs::absolute(options.report)) ==
          fs::weakly_canonical(fs::absolute(options.record))) {
    throw std::invalid_argument("--report and --record name the same file");
  }

  auto [all, program_status] =
      watch::run_watched({words, watch::default_watcher(), options.record});
  ignored.apply(all);
  // SARIF needs a place for every finding.
  for (report::finding& one : all.findings) {
    if (options.form == report::format::sarif && one.where.file.empty()) one.where = {words[0]};
  }

  // Standard output is the program's.
  const report::format shown = to_file ? report::format::text : options.form;
  if (shown == report::format::text) print_failures(all.failures);
  fmt::print(stderr, "{}", render(all, shown, report::palette::for_descriptor(STDERR_FILENO)));
  if (to_file) {
    files::write_file(options.report,
                      render(all, format_given ? options.form : report::format::json));
  }

  if (!all.failures.empty()) return exit_bad_input;
  return report::any_at_least(all.findings, options.fail_on) ? exit_findings : program_status;
}

/// The program and its arguments. The mark is optional, and a later one is the program's own.
std::vector<std::string> command_of(const std::string& program, std::vector<std::string> words,
                                    std::span<char*> from_mark) {
  if (!words.empty() && words[0].starts_with('-')) {
    throw std::invalid_argument(words[0] + " is not an option of run; put -- before the program");
  }
  if (words.empty() && !from_mark.empty()) from_mark = from_mark.subspan(1);
  if (!program.empty()) words.insert(words.begin(), program);
  words.insert(words.end(), from_mark.begin(), from_mark.end());
  if (words.empty()) throw CLI::RequiredError("PROGRAM");
  return words;
}

}  // namespace

std::span<char*> program_words(std::span<char*> arguments) {
  using namespace std::string_view_literals;
  if (arguments.size() < 2 || arguments[1] != "run"sv) return {};
  return {std::ranges::find(arguments, "--"sv), arguments.end()};
}

void add_run_command(CLI::App& app, std::span<char*> from_mark, int& status) {
  const auto options = std::make_shared<run_options>();
  CLI::App& command =
      *app.add_subcommand("run", "Watch a program for races and unset reads of constant memory");
  command.add_option("--report", options->report, "Also save the findings, as JSON or as --format")
      ->type_name("FILE");
  command.add_option("--record", options->record, "Save the events, for `cbank check FILE`")
      ->type_name("FILE");
  add_format_option(command, options->form);
  add_fail_on_option(command, options->fail_on);
  add_ignore_option(command, options->ignored);
  command.add_option("PROGRAM", options->program, "After --, the program and its arguments")
      ->type_name("");
  // The arguments are taken as left over, since a list option would split one like "[1,2]".
  command.prefix_command();
  command.callback([options, from_mark, &command, &status] {
    status = run(command_of(options->program, command.remaining(), from_mark), *options,
                 command.count("--format") > 0);
  });
}

}  // namespace cbank::cli
