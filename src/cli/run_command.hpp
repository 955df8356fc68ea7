// `cbank run`: its options, its report and its exit status.
#pragma once

#include <span>

#include "cli/options.hpp"

namespace cbank::cli {

/// The words of `cbank run` from its first `--` on. The parser must not see them: versions of CLI11
/// differ in what they make of that mark.
std::span<char*> program_words(std::span<char*> arguments);

/// Adds `cbank run`, which sets `status` when it has finished.
void add_run_command(CLI::App& app, std::span<char*> from_mark, int& status);

}  // namespace cbank::cli
