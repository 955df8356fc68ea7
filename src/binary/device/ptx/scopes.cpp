#include "binary/device/ptx/scopes.hpp"

#include <algorithm>

#include "binary/device/ptx/tokens.hpp"

namespace cbank::binary::ptx {

void scopes::leave() {
  if (marks_.empty()) return;
  for (; declared_.size() > marks_.back(); declared_.pop_back()) {
    if (declared_.back().is_range) {
      ranges_[declared_.back().name].pop_back();
    } else {
      names_[declared_.back().name].pop_back();
    }
  }
  marks_.pop_back();
}

void scopes::declare(std::string_view name, local_name meaning) {
  names_[name].push_back(meaning);
  declared_.push_back({name, false});
}

void scopes::declare_range(std::string_view prefix, std::uint64_t count) {
  std::vector<std::uint64_t>& counts = ranges_[prefix];
  counts.push_back(counts.empty() ? count : std::max(count, counts.back()));
  declared_.push_back({prefix, true});
}

std::optional<local_name> scopes::find(std::string_view name) const {
  const auto found = names_.find(name);
  if (found == names_.end() || found->second.empty()) return std::nullopt;
  return found->second.back();
}

bool scopes::is_in_range(std::string_view name) const {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const auto found = ranges_.find(name.substr(0, digits));
  const auto number = integer_in(name.substr(digits));
  return number && found != ranges_.end() && !found->second.empty() &&
         *number < found->second.back();
}

}  // namespace cbank::binary::ptx
