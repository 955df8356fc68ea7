#include "report/advice/advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "report/advice/sentences.hpp"
#include "report/text.hpp"
#include "symbols/spelling.hpp"

namespace cbank::report {
namespace {

std::string fill_in(std::string_view text, const finding& found,
                    const std::vector<std::string>& names) {
  const facts& known = found.facts;
  std::vector<std::string> patterns;
  std::vector<std::string> strings;
  std::vector<std::string> matches;
  for (const std::string& name : names) {
    patterns.push_back(symbols::pattern_for(name));
    strings.push_back(symbols::string_literal(patterns.back()));
    matches.push_back("cbank::matching(" + strings.back() + ")");
  }
  return fmt::format(
      fmt::runtime(text), fmt::arg("name", found.symbol), fmt::arg("names", symbols::listed(names)),
      fmt::arg("it", names.size() == 1 ? "it" : "them"),
      fmt::arg("strings", fmt::to_string(fmt::join(strings, ", "))),
      fmt::arg("matches", fmt::to_string(fmt::join(matches, ", "))),
      fmt::arg("options", symbols::constant_options(patterns)),
      fmt::arg("as_in", known.uploaders.empty()
                            ? ""
                            : ", as in " + symbols::listed(known.uploaders, 3) + ","),
      fmt::arg("size", grouped(known.size)), fmt::arg("offset", known.offset),
      fmt::arg("length", known.length), fmt::arg("last", known.offset + known.length - 1));
}

/// What the binary's cure leaves out gets the fix that needs no evidence.
std::string fix_beside(const cure& whole, const finding& found, std::string_view otherwise) {
  std::vector<std::string> left;
  std::ranges::copy_if(symbols_of(found), std::back_inserter(left),
                       [&](const std::string& name) { return !whole.variables.contains(name); });
  if (left.size() == found.other_symbols.size() + 1) return fill_in(otherwise, found, left);
  const std::string fix = "apply the cure for " + whole.name;
  return left.empty() ? fix : fix + ", and " + fill_in(otherwise, found, left);
}

}  // namespace

advice advise(const finding& found, std::span<const cure> cures) {
  const facts& known = found.facts;
  const sentences words = sentences_for(known.why);
  const std::vector<std::string> names = symbols_of(found);
  std::string_view fix = words.fix;
  if (known.is_device && !words.device_fix.empty()) fix = words.device_fix;
  if (known.in_python && !words.python_fix.empty()) fix = words.python_fix;

  advice given{fill_in(words.cause, found, names), fill_in(fix, found, names)};
  for (const caveat added : known.caveats) given.cause.append(" ").append(sentence_for(added));
  const auto whole = std::ranges::find(cures, found.unit, &cure::binary);
  if (known.why == cause::callers_share && whole != cures.end())
    given.fix = fix_beside(*whole, found, fix);
  return given;
}

}  // namespace cbank::report
