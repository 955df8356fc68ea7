#include "cli/early_errors.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "report/source_files.hpp"
#include "report/text.hpp"

namespace cbank::cli {
namespace {

/// Each error is merged with all earlier ones, so the cost is bounded here. Later errors appear
/// only in the final report.
constexpr std::size_t most_errors = 256;

/// A full pipe must not hold up the run.
bool can_print() {
  pollfd errors{STDERR_FILENO, POLLOUT, 0};
  return ::poll(&errors, 1, 0) == 1 && errors.revents == POLLOUT;
}

}  // namespace

void early_errors::add(const report::finding& error) {
  if (seen_.findings.size() == most_errors) return;
  seen_.findings.push_back(error);
  report::results left = seen_;
  accepted_.hide(left);
  if (left.findings.size() <= std::exchange(shown_, left.findings.size()) || !can_print()) return;
  // Until their kernels are seen, a call's uploads to several variables are separate findings.
  if (!kinds_shown_.emplace(error.facts.why, error.binary).second) return;
  std::string text =
      fmt::format("cbank: error[{}]: {}", name_of(error.rule), report::clipped(error.message, 200));
  if (error.where.line != 0) {
    text += fmt::format(" ({}:{})", report::clipped(report::nearby_path(error.where.file), 200),
                        error.where.line);
  }
  std::fputs((text + '\n').c_str(), stderr);
}

}  // namespace cbank::cli
