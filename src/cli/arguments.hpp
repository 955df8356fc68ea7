// The command line of the subcommands that need no GPU.
#pragma once

#include <span>

namespace CLI {
class App;
}

namespace cbank::cli {

/// Adds `ls`, `check`, `diff`, `explain` and `trim`. The one that runs sets `status`.
void add_binary_commands(CLI::App& app, int& status);

/// Runs the subcommand that `arguments` name. They lack the program's own name.
void parse(CLI::App& app, std::span<char*> arguments);

}  // namespace cbank::cli
