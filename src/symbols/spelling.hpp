// Spells the names of variables for a sentence, a pattern, a shell or a compiler.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

namespace cbank::symbols {

/// "a", "a and b", or with a `most` of 2, "a, b and 3 more".
template <class Names>
std::string listed(const Names& names, std::size_t most = std::numeric_limits<std::size_t>::max()) {
  std::string text;
  std::size_t left = names.size();
  for (const std::string& name : names) {
    if (names.size() - left == most && left > 1)
      return text + " and " + std::to_string(left) + " more";
    text.append(left == names.size() ? "" : left == 1 ? " and " : ", ").append(name);
    --left;
  }
  return text;
}

/// The pattern that fits this name alone.
inline std::string pattern_for(std::string_view name) {
  std::string pattern;
  for (const char letter : name) {
    const bool is_wildcard = letter == '*' || letter == '?' || letter == '[';
    pattern += is_wildcard ? std::string{'[', letter, ']'} : std::string{letter};
  }
  return pattern;
}

/// For C++ and Python.
inline std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text)
    literal.append(letter == '"' || letter == '\\' ? "\\" : "") += letter;
  return literal + '"';
}

inline std::string shell_quoted(std::string_view word) {
  std::string quoted = "'";
  for (const char letter : word)
    quoted += letter == '\'' ? std::string("'\\''") : std::string{letter};
  return quoted + '\'';
}

/// Quoted only if it must be.
inline std::string shell_word(std::string_view word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  const bool is_plain = !word.empty() && word.find_first_not_of(plain) == std::string_view::npos;
  return is_plain ? std::string(word) : shell_quoted(word);
}

/// The options of `cbank isolate` that name these patterns, each after a space.
template <class Patterns>
std::string constant_options(const Patterns& patterns) {
  std::string text;
  for (const std::string& pattern : patterns) text += " --constant " + shell_quoted(pattern);
  return text;
}

}  // namespace cbank::symbols
