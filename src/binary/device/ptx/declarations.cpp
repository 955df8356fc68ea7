#include "binary/device/ptx/declarations.hpp"

#include <algorithm>

#include "binary/bytes.hpp"
#include "binary/limits.hpp"

namespace cbank::binary::ptx {
namespace {

constexpr std::string_view declaration = "a declaration";

bool is_zero(std::string_view number) {
  // The digits of `0f00000000`, `0x0` and `0.0` alike.
  const bool prefixed = number.size() > 2 && number[0] == '0' && number[1] > '9';
  return number.find_first_not_of("0.U", prefixed ? 2 : 0) == std::string_view::npos;
}

std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t most = std::uint64_t{1} << 60;
  return b != 0 && a > most / b ? most : a * b;
}

/// The n of "v<n>"; 0 for any other word.
std::uint32_t vector_length(std::string_view word) {
  return is_any(word, {"v2", "v4", "v8"}) ? static_cast<std::uint32_t>(word[1] - '0') : 0;
}

/// Reads `[4][2] = {...}` and returns the comma or semicolon after it.
std::string_view read_declarator(tokeniser& tokens, declared_variable& into) {
  variable& variable = into.details;
  bool unsized = false;
  std::string_view token = tokens.require(declaration);
  for (; token == "["; token = tokens.require(declaration)) {
    if (tokens.peek() == "]") {
      unsized = true;
    } else {
      variable.size = saturating_product(variable.size, tokens.require_integer(declaration));
    }
    tokens.require(declaration);
  }
  std::uint64_t rows = 0;
  for (int depth = 0; token != ";" && (token != "," || depth > 0);
       token = tokens.require("an initialiser")) {
    if (depth == 1 && (rows == 0 || token == ",")) ++rows;
    if (token == "{") ++depth;
    if (token == "}") --depth;
    if (!is_word(token)) continue;
    variable.initialised |= is_name(token) || !is_zero(token);
    if (is_name(token)) into.mentions.push_back(token);
  }
  if (unsized) variable.size = saturating_product(variable.size, rows);
  return token;
}

}  // namespace

std::vector<declared_variable> read_variables(tokeniser& tokens, memory_space space,
                                              std::string_view linkage) {
  variable kind{
      .space = space, .size = 1, .defined = linkage != ".extern", .external = !linkage.empty()};
  std::string_view token = tokens.require(declaration);
  for (; token.starts_with('.') || !is_word(token); token = tokens.require(declaration)) {
    kind.managed |= token == ".managed";
    if (token == ".align") {
      kind.alignment = std::min(tokens.require_integer(declaration), limits::bank_bytes);
    }
    const auto factor = size_of_type(token.substr(1)) + vector_length(token.substr(1));
    if (factor != 0) kind.size = saturating_product(kind.size, factor);
  }
  if (kind.alignment <= 1) kind.alignment = std::min<std::uint64_t>(kind.size, 16);
  std::vector<declared_variable> all;
  while (true) {
    kind.symbol = token;
    all.push_back({token, kind});
    if (read_declarator(tokens, all.back()) != ",") return all;
    token = tokens.require(declaration);
  }
}

std::string_view read_function(tokeniser& tokens, function_text& into) {
  constexpr std::string_view within = "a function";
  std::string_view name;
  int depth = 0;
  bool is_register = false;
  std::string_view token = tokens.require(within);
  for (; token != ";" && token != "{"; token = tokens.require(within)) {
    if (token == "(") ++depth;
    if (token == ")") --depth;
    if (token.starts_with(".reg") || token.starts_with(".param")) is_register = token[1] == 'r';
    if (is_name(token) && depth > 0) {
      (name.empty() ? into.results : into.parameters).push_back({token, is_register});
    } else if (is_name(token) && name.empty()) {
      name = token;
    }
    // A pragma before the body ends in a semicolon of its own.
    if (token == ".pragma") {
      while (token != ";") token = tokens.require(within);
    }
  }
  if (token == "{") into.body = tokens.take_block();
  return name;
}

bool has_directive(std::string_view text, std::string_view directive) {
  for (std::size_t at = 0; (at = find_text(text, directive)) < text.size();) {
    if (at == 0 || !is_word(text.substr(at - 1))) return true;
    text.remove_prefix(at + directive.size());
  }
  return false;
}

std::uint32_t size_of_type(std::string_view type) {
  if (type == "f16x2" || type == "bf16x2") return 4;
  if (type == "bf16") return 2;
  if (type.find_first_of("busf") != 0) return 0;
  const std::uint64_t bits = integer_in(type.substr(1)).value_or(0);
  return bits <= 128 ? static_cast<std::uint32_t>(bits / 8) : 0;
}

}  // namespace cbank::binary::ptx
