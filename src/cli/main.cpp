#include <fmt/core.h>

#include "cli/exit_status.hpp"
#include "cli/options.hpp"
#if __has_include("cli/run_command.hpp")
#include "cli/run_command.hpp"
#endif

int main(int argc, char** argv) try {
  using namespace cbank::cli;
  CLI::App app("See and check CUDA constant memory", "cbank");
  app.set_version_flag("--version", "cbank " CBANK_VERSION_STRING);
  app.require_subcommand(1);
  int status = exit_clean;
#if __has_include("cli/run_command.hpp")
  add_run_command(app, status);
#endif
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& problem) {
    return app.exit(problem) == 0 ? exit_clean : exit_bad_input;
  }
  return status;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "cbank: %s\n", cbank::report::printable(problem.what()).c_str());
  return cbank::cli::exit_bad_input;
}
