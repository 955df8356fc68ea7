#pragma once

namespace CLI {
class App;
}

namespace cbank::cli {

/// Adds `ls`, `check` and `diff`. The one that runs sets `status`.
void add_binary_commands(CLI::App& app, int& status);

}  // namespace cbank::cli
