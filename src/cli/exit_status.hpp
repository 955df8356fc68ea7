// What the command tells the shell.
#pragma once

namespace cbank::cli {

inline constexpr int exit_clean = 0;
inline constexpr int exit_findings = 1;   ///< A finding at or above `--fail-on`.
inline constexpr int exit_bad_input = 2;  ///< Bad usage, or input that could not be judged.

}  // namespace cbank::cli
