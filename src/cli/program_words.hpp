// The program that `cbank run` or `cbank isolate` starts, and its arguments.
#pragma once

#include <span>

#include "cli/options.hpp"

namespace cbank::cli {

bool starts_a_program(std::string_view command);

/// The arguments of `run` or `isolate` from the first `--` on. The parser must not see them:
/// versions of CLI11 differ in what they make of that mark.
std::span<char*> program_words(std::span<char*> arguments);

/// Adds the last argument, PROGRAM. The result gives all the words, once they are parsed.
std::function<std::vector<std::string>()> add_program_argument(CLI::App& command,
                                                               std::span<char*> from_mark);

/// Opens /dev/null on any closed standard descriptor, so that the next file to be opened does not
/// become standard error. It is close-on-exec, so the program still finds the descriptor closed.
void occupy_closed_descriptors();

}  // namespace cbank::cli
