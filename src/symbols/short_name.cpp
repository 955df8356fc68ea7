// Cuts a function's name down to what a person would call it.
#include <algorithm>
#include <cctype>
#include <charconv>

#include "symbols/names.hpp"

namespace cbank::symbols {
namespace {

bool is_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

void erase_all(std::string& text, std::string_view part) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos;)
    text.erase(at, part.size());
}

/// The length of the operator's name at `at`, such as "operator<<" or "operator int"; or 0.
std::size_t operator_length(std::string_view text, std::size_t at) {
  constexpr std::string_view keyword = "operator";
  if (!text.substr(at).starts_with(keyword) || (at > 0 && is_word(text[at - 1]))) return 0;
  const std::string_view rest = text.substr(at + keyword.size());
  if (rest.empty() || is_word(rest[0])) return 0;
  if (rest.starts_with("()") || rest.starts_with("[]")) return keyword.size() + 2;
  const std::size_t end =
      rest[0] == ' ' ? rest.find_first_of("(<") : rest.find_first_not_of("+-*/%^&|~!=<>,");
  return keyword.size() + std::min(end, rest.size());
}

/// Whether the `<` or `>` at `at` belongs to an expression, as in `(N)<(4)`, and not to a template.
bool is_arithmetic(std::string_view text, std::size_t at) {
  if (at == 0) return true;
  const char before = text[at - 1];
  if (text[at] == '<') return !is_word(before) && before != ']' && before != ' ' && before != '}';
  return before == '-' || text.substr(at).starts_with(">=") ||
         text.substr(at - 1).starts_with(")>>(") ||
         (at > 1 && text.substr(at - 2).starts_with(")>>("));
}

/// Drops all that is in brackets of any kind. A space in an operator's name becomes a tab.
std::string without_brackets(std::string_view text) {
  std::string kept;
  int round = 0;  // Also square and curly ones. Within those, angles need no counting.
  int angles = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool outside = round == 0 && angles == 0;
    if (const std::size_t length = round == 0 ? operator_length(text, at) : 0; length > 0) {
      for (const char part : text.substr(at, outside ? length : 0)) {
        kept += part == ' ' ? '\t' : part;
      }
      at += length - 1;
      if (text.substr(at + 1).starts_with(" <")) ++at;
      if (text.substr(at + 1).starts_with('<')) ++at, ++angles;
    } else if (letter == '(' || letter == '[' || letter == '{') {
      if (outside && letter == '{') kept += text.substr(at).starts_with("{lambda") ? "lambda" : "_";
      ++round;
    } else if (letter == ')' || letter == ']' || letter == '}') {
      round = std::max(round - 1, 0);
    } else if (round == 0 && (letter == '<' || letter == '>') && !is_arithmetic(text, at)) {
      angles = std::max(angles + (letter == '<' ? 1 : -1), 0);
    } else if (outside) {
      kept += letter;
    }
  }
  return kept;
}

/// The names at the front of a symbol that could not be demangled, up to its first template.
std::string leading_names(std::string_view symbol) {
  std::string_view rest = symbol.substr(std::min(symbol.find_first_not_of("_ZNKL"), symbol.size()));
  const bool nested =
      symbol.substr(0, symbol.size() - rest.size()).find('N') != std::string_view::npos;
  std::string name;
  while (nested || name.empty()) {
    if (rest.starts_with('L')) rest.remove_prefix(1);
    std::size_t length = 0;
    const char* end = std::from_chars(rest.data(), rest.data() + rest.size(), length).ptr;
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    if (length == 0 || length > rest.size()) break;
    if (!rest.starts_with("_INTERNAL_") && !rest.starts_with("_GLOBAL__N")) {
      name.append(name.empty() ? "" : "::").append(rest.substr(0, length));
    }
    rest.remove_prefix(length);
  }
  return name;
}

}  // namespace

std::string short_name(std::string_view symbol) {
  constexpr std::size_t longest = 100;
  std::string full = source_name(symbol);
  std::string name;
  if (full.starts_with("_Z")) {
    name = leading_names(full);
  } else {
    erase_all(full, "(anonymous namespace)::");
    name = without_brackets(full);
    for (const char* qualifier : {" const", " volatile"}) {
      const std::string_view word = qualifier;
      for (std::size_t at = 0; (at = name.find(word, at)) != std::string_view::npos; ++at) {
        if (!is_word(name[at + word.size()])) name.erase(at--, word.size());
      }
    }
    for (const char* ending : {" ", " &", " &&"}) {
      while (name.ends_with(ending)) name.erase(name.rfind(' '));
    }
    name.erase(0, name.rfind(' ') + 1);
    std::ranges::replace(name, '\t', ' ');
    for (std::size_t at = 0; (at = name.find("lambda::operator()", at)) != std::string_view::npos;
         ++at) {
      name.erase(at + std::string_view("lambda").size(), std::string_view("::operator()").size());
    }
  }
  if (name.empty()) name = full;
  return name.size() <= longest ? name : name.substr(0, longest - 3) + "...";
}

}  // namespace cbank::symbols
