// Where reports and failures go, and where they must not.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/finding.hpp"

namespace cbank::cli {

/// Writes one line to stderr for each.
void print_failures(std::span<const report::failure> failures);

/// Writes a report to stdout and the failures to stderr. Throws if stdout takes less than all.
void publish(std::string_view text, std::span<const report::failure> failures);

/// Throws unless `option` may write to `path`: it must be writable, and be neither one of `inputs`
/// nor anything that could have been one, as when the option's value was forgotten.
void require_safe_output(std::string_view option, const std::string& path,
                         std::span<const std::string> inputs);

}  // namespace cbank::cli
