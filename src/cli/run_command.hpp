// `cbank run`: its options, its report and its exit status.
#pragma once

#include <span>

#include "cli/options.hpp"

namespace cbank::cli {

/// Adds `cbank run`, which sets `status` when it has finished.
void add_run_command(CLI::App& app, std::span<char*> from_mark, int& status);

}  // namespace cbank::cli
