// The words of PTX.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cbank::binary::ptx {

/// Splits PTX into words, strings and single marks, and drops comments.
class tokeniser {
 public:
  explicit tokeniser(std::string_view text) : rest_(text) {}

  /// Empty at the end.
  std::string_view next();

  /// Throws `input_error` at the end.
  std::string_view require(std::string_view within);

  void skip_line();

  /// Returns the text up to the `}` that matches the `{` just read, and moves past it.
  std::string_view take_block();

 private:
  void skip_blanks();

  std::string_view rest_;
};

bool is_word(std::string_view token);

/// An integer in any base that PTX allows; nothing for a float or a name.
std::optional<std::uint64_t> integer_in(std::string_view token);

}  // namespace cbank::binary::ptx
