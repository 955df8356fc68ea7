// `cbank explain`: a rule's page, or the list of rules.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "report/rule_pages.hpp"

namespace cbank::cli {
namespace {

std::string list_of_rules() {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [id, name, summary] : report::rules()) {
    rows.push_back({std::string(name), std::string(summary)});
  }
  return report::columns(rows, "  ");
}

}  // namespace

int explain_command(const explain_options& options) {
  const std::string text =
      options.rule.empty() ? list_of_rules() : report::plain_page(options.rule);
  if (text.empty()) {
    fmt::print(stderr, "cbank: there is no rule '{}'; the rules are\n{}",
               report::printable(options.rule), list_of_rules());
    return exit_bad_input;
  }
  publish(text, {});
  return exit_clean;
}

}  // namespace cbank::cli
