// The program that `cbank run` or `cbank isolate` starts, and its arguments.
#pragma once

#include <span>

#include "cli/options.hpp"

namespace cbank::cli {

bool starts_a_program(std::string_view command);

/// The words of such a command from its first `--` on. The parser must not see them: versions of
/// CLI11 differ in what they make of that mark.
std::span<char*> program_words(std::span<char*> arguments);

/// Adds the last argument, PROGRAM. The result gives all the words, once they are parsed.
std::function<std::vector<std::string>()> add_program_argument(CLI::App& command,
                                                               std::span<char*> from_mark);

/// Else the next file to be opened would become standard error. The program still finds it closed.
void occupy_closed_descriptors();

}  // namespace cbank::cli
