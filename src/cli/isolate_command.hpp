// `cbank isolate`: its options, its summary and its exit status.
#pragma once

#include <span>

#include "cli/options.hpp"

namespace cbank::cli {

/// Adds `cbank isolate`, which sets `status` when it has finished.
void add_isolate_command(CLI::App& app, std::span<char*> from_mark, int& status);

}  // namespace cbank::cli
