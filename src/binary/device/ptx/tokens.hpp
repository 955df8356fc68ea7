// The words of PTX.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cbank::binary::ptx {

/// Splits PTX into words, strings and single marks, and drops comments and `#` lines.
class tokeniser {
 public:
  explicit tokeniser(std::string_view text) : rest_(text) {}

  /// Empty at the end.
  std::string_view next();

  /// Throws `input_error` at the end.
  std::string_view require(std::string_view within);

  /// An integer; throws `input_error` for anything else.
  std::uint64_t require_integer(std::string_view within);

  std::string_view peek() const { return tokeniser(*this).next(); }

  /// Moves past the next token if it is this mark.
  bool accept(std::string_view mark);

  /// Returns the text up to the `}` that matches the `{` just read, and moves past it.
  std::string_view take_block();

 private:
  void skip_line();
  void skip_blanks();

  std::string_view rest_;
};

bool is_word(std::string_view token);

/// A word that is neither a number nor a directive.
bool is_name(std::string_view token);

inline bool is_any(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

/// An integer in any base that PTX allows; nothing for a float or a name.
std::optional<std::uint64_t> integer_in(std::string_view token);

}  // namespace cbank::binary::ptx
