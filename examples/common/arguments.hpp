#pragma once

#include <CLI/CLI.hpp>

#include <optional>

#include "common/program.hpp"

namespace example {

/// An exit status if the program should end here: after --help, or a mistake.
inline std::optional<int> parse(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_input;
  }
}

}  // namespace example
