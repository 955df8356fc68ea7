#include "cli/arguments.hpp"

#include <charconv>
#include <memory>

#include "cli/commands.hpp"
#include "cli/program_words.hpp"

namespace cbank::cli {
namespace {

constexpr const char* paths_help =
    "Executables, libraries, objects, archives, packages, fatbins, cubins, PTX, or folders";

/// Adds a subcommand that runs with the options returned.
template <class Options>
std::pair<CLI::App&, Options&> add_command(CLI::App& app, const char* name, const char* help,
                                           int (*run)(const Options&), int& status) {
  const auto options = std::make_shared<Options>();
  CLI::App* command = app.add_subcommand(name, help);
  command->callback([options, run, &status] { status = run(*options); });
  return {*command, *options};
}

void add_plain_format_option(CLI::App& command, report::format& target) {
  add_choice(command, "--format", target,
             {{"text", report::format::text}, {"json", report::format::json}},
             "The form of the output (default: text)");
}

/// Bytes, or KiB after K, KB or KiB: CUDA's "64 KB" is 65,536 bytes.
std::uint64_t parse_budget(const std::string& text) {
  std::uint32_t number = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string unit = CLI::detail::to_lower(CLI::detail::trim_copy(end));
  const bool kibibytes = unit == "k" || unit == "kb" || unit == "kib";
  const std::uint64_t bytes = std::uint64_t{number} * (kibibytes ? 1024 : 1);
  if (problem != std::errc{} || (!kibibytes && !unit.empty() && unit != "b") ||
      bytes > binary::bank_capacity) {
    throw CLI::ValidationError("--budget",
                               "'" + text + "' is not a size from 0 to 64K, such as 4096 or 48K");
  }
  return bytes;
}

void add_ls(CLI::App& app, int& status) {
  auto [command, options] =
      add_command(app, "ls", "Show what fills each constant bank, and who reads and writes it",
                  ls_command, status);
  command.add_option("FILE", options.paths, paths_help)->required()->type_name("");
  add_plain_format_option(command, options.format);
  command.add_flag("-a,--all", options.all,
                   "Show every constant bank, constant, reader and writer, not just the largest");
  command
      .add_option("--svg", options.svg, "Also draw the map of each constant bank into this file")
      ->type_name("FILE");
}

void add_check(CLI::App& app, int& status) {
  auto [command, options] =
      add_command(app, "check", "Find faults in the use of constant memory", check_command, status);
  command.add_option("FILE", options.paths, paths_help + std::string("; or traces of cbank run"))
      ->required()
      ->type_name("");
  add_format_option(command, options.format);
  command
      .add_option_function<std::string>(
          "--budget",
          [&budget = options.budget](const std::string& text) { budget = parse_budget(text); },
          "The most constant memory for one module, such as 48K (default: 64K)")
      ->type_name("SIZE");
  add_all_option(command, options.all);
  add_fail_on_option(command, options.fail_on);
  add_acceptance_options(command, options.accepted);
}

void add_diff(CLI::App& app, int& status) {
  auto [command, options] = add_command(
      app, "diff", "Show which constants grew, shrank, came or went", diff_command, status);
  command.add_option("OLD", options.before, "The earlier build: a file or a folder")
      ->required()
      ->type_name("");
  command.add_option("NEW", options.after, "The later build")->required()->type_name("");
  add_plain_format_option(command, options.format);
  command.add_flag("--exit-code", options.exit_code, "Exit 1 if anything changed");
}

void add_explain(CLI::App& app, int& status) {
  auto [command, options] =
      add_command(app, "explain", "Show a rule's cause, example and fix", explain_command, status);
  command.add_option("RULE", options.rule, "Without one, the rules are listed")->type_name("");
}

void add_trim(CLI::App& app, int& status) {
  auto [command, options] = add_command(
      app, "trim", "Mark the copies that no kernel reads, so that cbank::set skips them",
      trim_command, status);
  command.add_option("FILE", options.paths, "Executables or shared libraries, changed in place")
      ->required()
      ->type_name("");
  command.add_flag("-n,--dry-run", options.dry_run, "Say what would be marked, and change nothing");
}

}  // namespace

void add_binary_commands(CLI::App& app, int& status) {
  add_ls(app, status);
  add_check(app, status);
  add_diff(app, status);
  add_explain(app, status);
  add_trim(app, status);
}

void parse(CLI::App& app, std::span<char*> arguments) {
  // CLI11 splits a value in brackets, such as a file named [1,2]. A NUL after it, which no argument
  // can hold, prevents that. `run` and `isolate` do not need this: see program_words.hpp.
  const bool shields = !arguments.empty() && !starts_a_program(arguments.front());
  std::vector<std::string> reversed(arguments.rbegin(), arguments.rend());
  for (std::string& word : reversed) {
    if (shields && word.starts_with('[') && word.ends_with(']')) word += '\0';
  }
  const CLI::Validator unshield(
      [](std::string& word) {
        std::erase(word, '\0');
        return std::string();
      },
      "");
  for (CLI::App* command : app.get_subcommands([](CLI::App*) { return true; })) {
    for (CLI::Option* option : command->get_options()) option->transform(unshield);
  }
  app.parse(reversed);
}

}  // namespace cbank::cli
