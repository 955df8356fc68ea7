#include "isolate/summary.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "symbols/spelling.hpp"

namespace cbank::isolate {
namespace {

using name_set = std::set<std::string>;

std::string listed(const name_set& names) { return symbols::listed(names, 3); }

std::string sentence(note_kind kind, const std::string& why, const name_set& names,
                     const name_set& patterns) {
  switch (kind) {
    case note_kind::isolated: return "isolated " + listed(names);
    case note_kind::turns:
      return "the kernels that use " + listed(names) + " took turns, because " + why;
    case note_kind::left: return "left " + listed(names) + " shared: " + why;
    case note_kind::contended:
      return "threads overwrote each other's " + listed(names) + ". If each should have its own, " +
             (why.empty() ? "only a lock around their calls can give that"
                          : "add" + symbols::constant_options(patterns));
    default: return why;
  }
}

}  // namespace

std::vector<std::string> summary_of(std::span<const note> notes) {
  std::map<std::tuple<std::string, note_kind, std::string>, std::pair<name_set, name_set>> groups;
  for (const note& next : notes) {
    if (next.kind == note_kind::matched) continue;
    const bool has_pattern = next.kind == note_kind::contended && !next.why.empty();
    auto& [names, patterns] = groups[{next.binary, next.kind, has_pattern ? "patterns" : next.why}];
    names.insert(next.name);
    if (has_pattern) patterns.insert(next.why);
  }
  std::vector<std::string> lines;
  for (const auto& [key, group] : groups) {
    const auto& [binary, kind, why] = key;
    lines.push_back(binary + ": " + sentence(kind, why, group.first, group.second));
  }
  return lines;
}

std::vector<std::string> unmatched_among(std::span<const std::string> patterns,
                                         std::span<const note> notes) {
  std::vector<std::string> lines;
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(notes, [&](const note& next) {
          return next.kind == note_kind::matched && next.name == pattern;
        })) {
      lines.push_back("'" + pattern +
                      "' matched no variable of a module that the program uploaded to. "
                      "`cbank ls` prints the names");
    }
  }
  return lines;
}

}  // namespace cbank::isolate
