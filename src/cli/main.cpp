// Parses the command line, and turns any failure into one line and a status.
#include <cstdio>

#include "cli/arguments.hpp"
#include "cli/exit_status.hpp"
#include "cli/isolate_command.hpp"
#include "cli/program_words.hpp"
#include "cli/run_command.hpp"
#include "symbols/long_symbols.hpp"

int main(int argc, char** argv) try {
  using namespace cbank::cli;
  cbank::symbols::demangle_long_symbols();
  CLI::App app("See and check CUDA constant memory", "cbank");
  app.set_version_flag("--version", "cbank " CBANK_VERSION_STRING);
  app.require_subcommand(1);
  app.footer("Exit status: 0 clean, 1 a finding at or above --fail-on, 2 bad usage or input.");
  int status = exit_clean;
  add_binary_commands(app, status);
  const std::span<char*> from_mark = program_words({argv, argv + argc});
  add_run_command(app, from_mark, status);
  add_isolate_command(app, from_mark, status);
  try {
    parse(app, {argv + 1, argv + argc - from_mark.size()});
  } catch (const CLI::ParseError& problem) {
    if (problem.get_exit_code() == 0) return app.exit(problem);
    // Without a command, the list of commands is the most useful answer.
    if (app.get_subcommands().empty()) std::fputs(app.help().c_str(), stderr);
    throw;
  }
  return status;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "cbank: %s\n", cbank::report::printable(problem.what()).c_str());
  return cbank::cli::exit_bad_input;
}
