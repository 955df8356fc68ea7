#include "binary/device/ptx/tokens.hpp"

#include <algorithm>
#include <charconv>

#include "binary/bytes.hpp"

namespace cbank::binary::ptx {
namespace {

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '.' || c == '%' || c == '$';
}

[[noreturn]] void ended(std::string_view within) {
  throw input_error("cut or damaged: the PTX ends within " + std::string(within));
}

}  // namespace

void tokeniser::skip_line() {
  rest_.remove_prefix(std::min(rest_.find_first_of("\n\r"), rest_.size()));
}

void tokeniser::skip_blanks() {
  while (!rest_.empty()) {
    if (static_cast<unsigned char>(rest_.front()) <= ' ') {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("//") || rest_.front() == '#') {
      skip_line();
    } else if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos) ended("a comment");
      rest_.remove_prefix(end + 2);
    } else {
      return;
    }
  }
}

std::string_view tokeniser::next() {
  skip_blanks();
  std::size_t length = 0;
  if (rest_.starts_with('"')) {
    length = rest_.find('"', 1) + 1;
    if (length == 0) ended("a string");
  } else {
    while (length < rest_.size()) {
      // An opcode can hold `::`, as in `ld.shared::cta`.
      const bool scoped = length > 0 && rest_[length] == ':' && rest_.substr(length, 2) == "::";
      if (!scoped && !is_word_character(rest_[length])) break;
      length += scoped ? 2 : 1;
    }
  }
  const std::string_view token = rest_.substr(0, std::max<std::size_t>(length, 1));
  rest_.remove_prefix(token.size());
  return token;
}

std::string_view tokeniser::require(std::string_view within) {
  const std::string_view token = next();
  if (token.empty()) ended(within);
  return token;
}

std::uint64_t tokeniser::require_integer(std::string_view within) {
  const std::string_view token = require(within);
  if (const auto number = integer_in(token)) return *number;
  throw input_error("damaged: '" + std::string(token.substr(0, 40)) + "' stands where " +
                    std::string(within) + " needs a number");
}

bool tokeniser::accept(std::string_view mark) {
  skip_blanks();
  if (!rest_.starts_with(mark)) return false;
  rest_.remove_prefix(mark.size());
  return true;
}

std::string_view tokeniser::take_block() {
  const std::string_view start = rest_;
  for (std::size_t depth = 1; depth > 0;) {
    const auto* mark = std::ranges::find_if(
        rest_, [](char c) { return c == '{' || c == '}' || c == '/' || c == '"' || c == '#'; });
    rest_.remove_prefix(static_cast<std::size_t>(mark - rest_.begin()));
    const std::string_view token = require("a function");
    if (token == "{") ++depth;
    if (token == "}") --depth;
  }
  return start.substr(0, start.size() - rest_.size() - 1);
}

bool is_word(std::string_view token) { return !token.empty() && is_word_character(token.front()); }

bool is_name(std::string_view token) {
  return is_word(token) && token.front() != '.' && (token.front() < '0' || token.front() > '9');
}

std::optional<std::uint64_t> integer_in(std::string_view token) {
  if (token.ends_with('U')) token.remove_suffix(1);
  int base = token.starts_with('0') ? 8 : 10;
  if (token.size() > 2 && token[0] == '0' && std::string_view("xXbB").find(token[1]) < 4) {
    base = token[1] == 'x' || token[1] == 'X' ? 16 : 2;
    token.remove_prefix(2);
  }
  std::uint64_t number = 0;
  const auto [end, problem] =
      std::from_chars(token.data(), token.data() + token.size(), number, base);
  return problem == std::errc{} && end == token.data() + token.size() ? std::optional(number)
                                                                      : std::nullopt;
}

}  // namespace cbank::binary::ptx
