#include "watch/model/finding_log.hpp"

#include <algorithm>
#include <iterator>

namespace cbank::watch {

report::finding* finding_log::count_or_start(const identity& what, std::uint64_t count) {
  using party = std::pair<std::string_view, std::string_view>;
  std::array<party, 2> parties;
  std::ranges::transform(what.actors, parties.begin(), [](const actor* who) {
    return who != nullptr ? party(who->subject(), who->called_by().place) : party();
  });
  // Sorted, since two calls that race in a loop take turns to come first.
  std::ranges::sort(parties);
  key_ = {static_cast<char>(what.rule), static_cast<char>(what.why)};
  for (const std::string_view part : {what.symbol, what.detail, parties[0].first, parties[0].second,
                                      parties[1].first, parties[1].second}) {
    key_.append(part).push_back('\0');
  }
  const auto [at, fresh] = index_.try_emplace(key_, findings_.size());
  report::finding& known = fresh ? findings_.emplace_back() : findings_[at->second];
  if (!fresh && what.level <= known.level) {
    if (what.level == known.level) known.count += count;
    return nullptr;
  }
  known = {.rule = what.rule,
           .level = what.level,
           .symbol = std::string(what.symbol),
           .facts = {what.why},
           .count = count};
  if (what.actors[0] != nullptr) known.where = what.actors[0]->called_by().where;
  for (const actor* who : what.actors) {
    if (who == nullptr) continue;
    const bool is_launch = who->launched != nullptr;
    known.calls.push_back(
        {is_launch, std::string(is_launch ? who->subject() : what.symbol), who->called_by().place});
  }
  return &known;
}

void finding_log::add_limit(const std::string& message, const std::string& gap,
                            report::severity level) {
  add({.rule = rule_id::not_analysed,
       .why = cause::unfollowed_run,
       .level = level,
       .symbol = {},
       .detail = message},
      [&](report::finding& limit) {
        limit.message = message;
        if (std::ranges::find(gaps_, gap) == gaps_.end()) gaps_.push_back(gap);
      });
}

std::vector<report::finding> finding_log::sorted() const {
  using enum report::severity;
  std::vector<report::finding> all;
  for (const report::severity level : {error, warning, note}) {
    std::ranges::copy_if(findings_, std::back_inserter(all),
                         [&](const report::finding& found) { return found.level == level; });
  }
  return all;
}

}  // namespace cbank::watch
