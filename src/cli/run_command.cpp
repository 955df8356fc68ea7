#include "cli/run_command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <system_error>

#include "cli/exit_status.hpp"
#include "report/filter.hpp"
#include "report/output_file.hpp"
#include "watch/live_run.hpp"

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

/// Refuses, before a run that may be long, a report that could not be saved after it.
void require_writable(const fs::path& path) {
  if (fs::is_directory(path)) {
    errno = EISDIR;
  } else if (::access((fs::exists(path) ? path : fs::absolute(path).parent_path()).c_str(), W_OK) ==
             0) {
    return;
  }
  throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

int run(const std::vector<std::string>& words, const run_options& options, bool format_given) {
  const report::ignore_list ignored(options.ignored);
  const bool to_file = !options.report.empty();
  if (to_file) require_writable(options.report);
  if (to_file && !options.record.empty() &&
      fs::weakly_canonical(fs::absolute(options.report)) ==
          fs::weakly_canonical(fs::absolute(options.record))) {
    throw std::invalid_argument("--report and --record name the same file");
  }

  auto [all, program_status] =
      watch::run_watched({words, watch::default_watcher(), options.record});
  std::erase_if(all.findings, [&](const report::finding& one) { return ignored.matches(one); });

  // Standard output is the program's.
  const report::format shown = to_file ? report::format::text : options.form;
  if (shown == report::format::text) {
    for (const auto& [file, message] : all.failures) {
      fmt::print(stderr, "cbank: {}: {}\n", report::printable(file), report::printable(message));
    }
  }
  fmt::print(stderr, "{}", render(all, shown, report::palette::for_descriptor(STDERR_FILENO)));
  if (to_file) {
    report::write_file(options.report,
                       render(all, format_given ? options.form : report::format::json));
  }

  if (!all.failures.empty()) return exit_bad_input;
  return report::any_at_least(all.findings, options.fail_on) ? exit_findings : program_status;
}

}  // namespace

void add_run_command(CLI::App& app, int& status) {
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
      ->required()
      ->type_name("");
  // The arguments are taken as left over, since a list option would split one like "[1,2]".
  command.prefix_command();
  command.callback([options, &command, &status] {
    std::vector<std::string> words = command.remaining();
    if (!words.empty() && words[0] == "--") {
      words.erase(words.begin());
    } else if (!words.empty() && words[0].starts_with('-')) {
      throw std::invalid_argument(words[0] + " is not an option of run; put -- before the program");
    }
    words.insert(words.begin(), options->program);
    status = run(words, *options, command.count("--format") > 0);
  });
}

}  // namespace cbank::cli
