#pragma once

#include "cli/options.hpp"

namespace cbank::cli {

/// Adds `cbank run`, which sets `status` when it has finished.
void add_run_command(CLI::App& app, int& status);

}  // namespace cbank::cli
