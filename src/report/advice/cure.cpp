// A cure names every per-call variable, whether or not it has a finding: one that was left out
// would race in their place. A variable that a run saw threads overwrite is named too, unless
// static state can skip its upload. No trace shows whether they meant to, so the cure says when it
// is right for that one.
#include "report/advice/cure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/text.hpp"
#include "symbols/spelling.hpp"

namespace cbank::report {
namespace {

using name_set = std::set<std::string>;

std::string isolate_line(const name_set& patterns) {
  constexpr std::size_t width = 100;
  std::string text = "CBANK_ISOLATE(";
  const std::string indent(text.size(), ' ');
  std::size_t line_begin = 0;
  for (const std::string& pattern : patterns) {
    const std::string literal = symbols::string_literal(pattern);
    if (pattern != *patterns.begin()) {
      const bool is_full = text.size() - line_begin + literal.size() + 4 > width;
      if (is_full) line_begin = text.size() + 2;
      text += is_full ? ",\n" + indent : ", ";
    }
    text += literal;
  }
  return text + ");";
}

/// "libsim.so" from "dist/sim.whl(sim/libsim.so)".
std::string plain_name(std::string_view binary) {
  if (binary.ends_with(')') && binary.find('(') != std::string_view::npos) binary.remove_suffix(1);
  return std::string(binary.substr(binary.find_last_of("/(") + 1));
}

cure cure_for(const binary_facts& known, const name_set& raced, const std::string& program) {
  const auto is_wanted = [&](const variable_facts& own) {
    return !own.is_named && (own.is_per_call || (raced.contains(own.name) && !own.is_cached));
  };
  // A name alone would also take these copies, which must stay shared.
  name_set ambiguous;
  for (const variable_facts& own : known.variables) {
    if (own.is_uploaded && !own.is_named && !is_wanted(own)) ambiguous.insert(own.name);
  }
  cure made{known.binary, plain_name(known.binary)};
  name_set patterns;
  name_set options;
  name_set left;
  bool layer_works = !known.has_banks && !known.has_own_runtime;
  for (const variable_facts& own : known.variables) {
    if (!is_wanted(own)) continue;
    std::string pattern = symbols::pattern_for(own.name);
    if (ambiguous.contains(own.name)) {
      if (own.source.empty()) {
        left.insert(own.name);
        continue;
      }
      pattern.insert(0, symbols::pattern_for(own.source) + ':');
      made.needs_symbols = true;
    }
    if (!own.is_per_call) {
      options.insert(pattern);
      made.unsure.insert(own.name);
    }
    layer_works &= !own.is_declared;
    patterns.insert(std::move(pattern));
    made.variables.insert(own.name);
  }
  for (const std::string& name : left) made.variables.erase(name);
  made.line = isolate_line(patterns);
  if (layer_works) {
    made.command = fmt::format("cbank isolate{} -- {}", symbols::constant_options(options),
                               program.empty() ? known.program : program);
  }
  return made;
}

}  // namespace

std::vector<cure> cures_of(const results& all) {
  std::map<std::string_view, name_set> raced_in;
  for (const finding& found : all.findings) {
    if (found.facts.why != cause::callers_share || found.level == severity::note) continue;
    name_set& raced = raced_in[found.unit];
    if (found.calls.empty()) continue;
    for (std::string& name : symbols_of(found)) raced.insert(std::move(name));
  }
  std::vector<cure> cures;
  for (const binary_facts& known : all.binaries) {
    const auto raced = raced_in.extract(known.binary);
    if (raced.empty()) continue;
    cure made = cure_for(known, raced.mapped(), all.program);
    if (!made.variables.empty()) cures.push_back(std::move(made));
  }
  return cures;
}

std::string describe(const cure& whole) {
  std::string text =
      fmt::format("cure for {}: give each call its own value of {}\n", whole.name,
                  whole.variables.size() == 1 ? *whole.variables.begin()
                                              : counted(whole.variables.size(), "variable"));
  if (!whole.unsure.empty()) {
    text += fmt::format(
        "  That is right for {} only if each thread sets a value of its own.\n"
        "  Leave out a setting that threads share, or each would miss the others' changes.\n",
        symbols::listed(whole.unsure));
  }
  if (!whole.command.empty())
    text += fmt::format("  As its user, with no rebuild, run:\n    {}\n", whole.command);
  text += fmt::format("  As its maintainer, link cbank::banks{}, and add to one of its files:\n",
                      whole.needs_symbols ? ", keep its symbol table" : "");
  text += "    #include <cbank/bank.hpp>\n    ";
  for (const char next : whole.line) text += next == '\n' ? "\n    " : std::string{next};
  // The command ends a thread's value with its call. The line cannot, and no binary shows how a
  // library's users pass work between their threads.
  return text +
         "\n  With that line, a thread keeps its own last upload. If it must see another's, as"
         "\n  when a pool runs step(p) and then render(), use a lock and not the line.";
}

}  // namespace cbank::report
