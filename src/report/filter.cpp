#include "report/filter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <stdexcept>

#include "report/text.hpp"

namespace cbank::report {

ignore_list::ignore_list(std::span<const std::string> patterns) {
  for (const std::string& pattern : patterns) {
    const std::size_t colon = std::min(pattern.find(':'), pattern.size());
    const std::string head = pattern.substr(0, colon);
    const std::string tail = pattern.substr(colon);
    const bool qualified = tail.starts_with("::") && !tail.starts_with(":::");
    if (rule_named(head) && !qualified) {
      entries_.push_back({rule_named(head), tail.empty() ? "*" : tail.substr(1)});
    } else if (qualified || (tail.empty() && head.find('-') == std::string::npos)) {
      entries_.push_back({{}, pattern});
    } else {
      std::vector<std::string_view> ids;
      for (const rule& known : rules()) ids.push_back(known.name);
      throw std::invalid_argument(fmt::format("--ignore: there is no rule '{}'; the rules are {}",
                                              head, fmt::join(ids, ", ")));
    }
  }
}

bool ignore_list::matches(const finding& found) const {
  return std::ranges::any_of(entries_, [&](const entry& pattern) {
    return (!pattern.rule || pattern.rule == found.rule) &&
           (pattern.symbol == found.symbol ||
            fnmatch(pattern.symbol.c_str(), found.symbol.c_str(), 0) == 0);
  });
}

void ignore_list::apply(results& all) const {
  const auto dropped =
      std::erase_if(all.findings, [&](const finding& found) { return matches(found); });
  if (dropped > 0) all.remarks.push_back("--ignore hides " + counted(dropped, "finding"));
}

}  // namespace cbank::report
