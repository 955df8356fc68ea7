// Options that several subcommands share.
#pragma once

#include <CLI/CLI.hpp>
#include <map>

#include "cli/acceptance.hpp"
#include "report/writers.hpp"

namespace cbank::cli {

/// An option whose value is one of a few words.
template <class T>
CLI::Option* add_choice(CLI::App& command, const std::string& name, T& target,
                        const std::vector<std::pair<std::string, T>>& choices,
                        const std::string& help) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& [word, value] : choices) words.push_back(word);
  const auto store = [&target, values = std::map(choices.begin(), choices.end())](
                         const std::string& word) { target = values.at(word); };
  return command.add_option_function<std::string>(name, store, help)
      ->check(CLI::IsMember(words))
      ->option_text(CLI::detail::join(words, "|"));
}

inline void add_format_option(CLI::App& command, report::format& target) {
  using enum report::format;
  add_choice(command, "--format", target, {{"text", text}, {"json", json}, {"sarif", sarif}},
             "The form of the report (default: text)");
}

inline void add_fail_on_option(CLI::App& command, report::severity& target) {
  using enum report::severity;
  add_choice(command, "--fail-on", target, {{"error", error}, {"warning", warning}, {"note", note}},
             "Exit 1 for a finding of this level or above (default: warning)");
}

inline void add_all_option(CLI::App& command, bool& target) {
  command.add_flag("-a,--all", target, "Show every finding in full, also where many are alike");
}

inline void add_acceptance_options(CLI::App& command, acceptance_options& target) {
  command
      .add_option("--ignore", target.ignore,
                  "Drop findings by RULE, SYMBOL or RULE:SYMBOL, with * as a wildcard; repeatable")
      ->type_name("PATTERN")
      ->allow_extra_args(false);
  CLI::Option* baseline =
      command.add_option("--baseline", target.baseline, "Hide the findings that this file accepts")
          ->type_name("FILE");
  command
      .add_option("--write-baseline", target.write_baseline,
                  "Accept the present findings into this file")
      ->type_name("FILE")
      ->excludes(baseline);
}

}  // namespace cbank::cli
