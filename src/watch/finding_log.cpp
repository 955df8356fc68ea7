#include "watch/finding_log.hpp"

#include <algorithm>
#include <functional>

namespace cbank::watch {

report::finding* finding_log::count_or_start(const identity& what, std::uint64_t count) {
  // Sorted, since two calls that race in a loop take turns to come first.
  std::vector<std::string> parties;
  parties.reserve(what.actors.size());
  for (const actor* who : what.actors) parties.push_back(who->subject() + '\n' + who->place());
  std::ranges::sort(parties);
  const auto [at, fresh] =
      index_.try_emplace(fmt::format("{}\n{}\n{}\n{}\n{}", what.rule, name_of(what.level),
                                     what.symbol, what.detail, fmt::join(parties, "\n")),
                         findings_.size());
  if (!fresh) {
    findings_[at->second].count += count;
    return nullptr;
  }
  return &findings_.emplace_back(report::finding{
      .rule = std::string(what.rule),
      .level = what.level,
      .symbol = std::string(what.symbol),
      .where = what.actors.empty() ? report::location{} : what.actors.front()->location(),
      .count = count});
}

void finding_log::add_limit(const std::string& message) {
  add({.rule = "not-analysed", .level = report::severity::note, .symbol = {}, .detail = message},
      [&](report::finding& note) { note.message = message; });
}

std::vector<report::finding> finding_log::sorted() const {
  std::vector<report::finding> all = findings_;
  std::ranges::stable_sort(all, std::greater{}, &report::finding::level);
  return all;
}

}  // namespace cbank::watch
