#include "binary/device/ptx/lowering.hpp"

#include <algorithm>
#include <vector>

#include "binary/device/ptx/tokens.hpp"

namespace cbank::binary::ptx {
namespace {

constexpr operand unknown{};

/// What stands between two commas: `%r1`, `-4`, `[table+8]` or `{%r1, %r2}`.
struct argument {
  std::vector<operand> items;
  std::uint32_t displacement = 0;
  bool is_address = false;
};

const std::unordered_map<std::string_view, operation>& two_operand_steps() {
  using enum operation;
  static const std::unordered_map<std::string_view, operation> table{
      {"add", add},        {"sub", subtract},    {"mul", multiply}, {"mul24", multiply},
      {"shl", shift_left}, {"shr", shift_right}, {"and", mask},     {"or", merge},
      {"xor", merge},      {"selp", select},     {"slct", select},  {"popc", mix},
      {"clz", mix},        {"brev", mix},        {"bfind", mix},    {"shf", mix}};
  return table;
}

bool is_any(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

class lowering {
 public:
  lowering(const module_names& names, std::span<device_function> functions, std::size_t self)
      : names_(names), functions_(functions), self_(functions[self]) {}

  routine run(std::string_view body) {
    out_.unordered = true;
    tokeniser tokens(body);
    for (auto first = tokens.next(); !first.empty(); first = tokens.next()) {
      if (first == ".loc" || first == ".file") {
        tokens.skip_line();
      } else if (first == "@") {
        if (tokens.next() == "!") tokens.next();
      } else if (is_word(first) && read_statement(first, tokens)) {
        lower_statement();
      }
    }
    return std::move(out_);
  }

 private:
  /// False for a label or a directive.
  bool read_statement(std::string_view opcode, tokeniser& tokens) {
    std::string_view token = tokens.require("a statement");
    if (token == ":") return false;
    parts_.clear();
    for (std::string_view rest = opcode; !rest.empty();) {
      parts_.push_back(rest.substr(0, rest.find('.')));
      rest.remove_prefix(std::min(rest.size(), parts_.back().size() + 1));
    }
    arguments_.assign(1, {});
    names_function_ = false;
    int depth = 0;
    for (bool negative = false; token != ";"; token = tokens.require("a statement")) {
      if (opcode.starts_with('.')) continue;
      if (is_word(token)) add_item(token, negative);
      negative = token == "-";
      arguments_.back().is_address |= token == "[";
      if (is_any(token, {"[", "{", "("})) ++depth;
      if (is_any(token, {"]", "}", ")"})) --depth;
      if (token == "," && depth == 0) arguments_.emplace_back();
    }
    return !opcode.starts_with('.');
  }

  void add_item(std::string_view word, bool negative) {
    argument& current = arguments_.back();
    if (word.front() < '0' || word.front() > '9') return current.items.push_back(named(word));
    const auto integer = integer_in(word);
    const auto low = static_cast<std::uint32_t>(integer.value_or(0));
    const std::uint32_t number = negative ? 0 - low : low;
    const bool follows_base =
        !current.items.empty() &&
        (current.is_address || current.items[0].what == operand::kind::variable);
    if (follows_base) {
      current.displacement += number;
    } else {
      current.items.push_back(integer ? operand::number(number) : unknown);
    }
  }

  operand named(std::string_view word) {
    if (word == "%tid.x" || word == "%laneid") return {operand::kind::lane};
    if (const auto found = names_.variables.find(word); found != names_.variables.end()) {
      return operand::address_of(found->second);
    }
    if (const auto found = names_.functions.find(word); found != names_.functions.end()) {
      names_function_ = true;
      if (parts_.front() == "call") {
        self_.callees.push_back(found->second);
      } else {
        functions_[found->second].address_taken = true;
      }
      return unknown;
    }
    const auto [entry, is_new] = registers_.try_emplace(word, out_.registers);
    if (is_new) ++out_.registers;
    return operand::reg(entry->second);
  }

  bool has(std::string_view part) const {
    return std::ranges::any_of(parts_, [&](auto one) { return one.starts_with(part); });
  }

  operand partial(operation action, operand a, operand b) {
    out_.steps.push_back({.action = action, .target = out_.registers, .a = a, .b = b});
    return operand::reg(out_.registers++);
  }

  /// An argument's value; of a vector, the first and lowest element.
  operand value(std::size_t position) {
    if (position >= arguments_.size() || arguments_[position].items.empty()) return unknown;
    const argument& one = arguments_[position];
    if (one.displacement == 0) return one.items.front();
    return partial(operation::add, one.items.front(), operand::number(one.displacement));
  }

  void write(operand to, operation action, operand a, operand b = unknown, std::uint8_t size = 0) {
    if (to.what == operand::kind::reg) out_.steps.push_back({action, false, size, to.value, a, b});
  }

  void result(operation action, operand a, operand b = unknown) { write(value(0), action, a, b); }

  void effect_from(std::size_t first, operation action) {
    for (std::size_t i = first; i < arguments_.size(); ++i) {
      for (const operand& item : arguments_[i].items) {
        out_.steps.push_back({.action = action, .a = item});
      }
    }
  }

  void lower_load() {
    const auto size = static_cast<std::uint8_t>(size_of_type(parts_.back()));
    operand address = has("param") ? unknown : value(1);
    for (const operand& item : arguments_.front().items) {
      write(item, operation::load, address, unknown, size);
      address = partial(operation::add, address, operand::number(size));
    }
  }

  bool lower_memory(std::string_view name) {
    if (name == "ld" || name == "ldu") {
      lower_load();
    } else if (name == "st" || name == "red") {
      out_.steps.push_back({.action = operation::store, .a = value(0)});
      effect_from(1, operation::escape);
      if (has("shared")) effect_from(1, operation::excuse);
    } else if (name == "atom") {
      partial(operation::load, value(1), unknown);
      out_.steps.push_back({.action = operation::store, .a = value(1)});
      effect_from(2, operation::escape);
    } else {
      return false;
    }
    return true;
  }

  bool lower_integer(std::string_view name) {
    const auto simple = two_operand_steps().find(name);
    if (has("hi") || name == "div") {
      // A quotient of threadIdx.x is often the same across a warp.
      result(operation::copy, unknown);
    } else if (simple != two_operand_steps().end()) {
      result(simple->second, value(1), value(2));
    } else if (name == "mad" || name == "mad24") {
      result(operation::add, partial(operation::multiply, value(1), value(2)), value(3));
    } else if (is_any(name, {"rem", "abs", "neg", "not"})) {
      result(operation::mask, value(1), unknown);
    } else if (name == "min" || name == "max" || name == "bfi") {
      result(operation::mask, partial(operation::merge, value(1), value(2)), unknown);
    } else if (name == "bfe") {
      result(operation::mask, partial(operation::shift_right, value(1), value(2)), unknown);
    } else if (name == "prmt") {
      const operand either = partial(operation::merge, value(1), value(2));
      result(operation::mix, partial(operation::mask, either, operand::number(~0x1fU)));
    } else {
      return false;
    }
    return true;
  }

  void lower_statement() {
    const std::string_view name = parts_.front();
    const bool floating = has("f16") || has("f32") || has("f64") || has("bf16");
    const bool moves = is_any(name, {"mov", "cvta"}) || (name == "cvt" && !floating);
    if (is_any(name, {"setp", "bra", "ret", "exit", "bar", "isspacep"}) || lower_memory(name)) {
      return;
    }
    if (name == "call") {
      self_.calls_indirectly |= !names_function_;
      effect_from(0, operation::escape);
    } else if (moves) {
      result(operation::copy, value(1));
    } else if (floating && !is_any(name, {"shfl", "tex", "mma", "wmma", "cp", "multimem"})) {
      result(operation::mix, partial(operation::mix, value(1), value(2)),
             name == "fma" ? value(3) : unknown);
    } else if (floating || !lower_integer(name)) {
      const bool has_result = !arguments_.front().is_address;
      effect_from(has_result ? 1 : 0, operation::escape);
      if (has_result) result(operation::copy, unknown);
    }
  }

  const module_names& names_;
  std::span<device_function> functions_;
  device_function& self_;
  routine out_;
  name_table registers_;
  std::vector<std::string_view> parts_;  ///< The opcode, split at its dots.
  std::vector<argument> arguments_;
  bool names_function_ = false;
};

}  // namespace

routine lower(std::string_view body, const module_names& names,
              std::span<device_function> functions, std::size_t self) {
  return lowering(names, functions, self).run(body);
}

std::uint32_t size_of_type(std::string_view type) {
  if (type == "f16x2" || type == "bf16x2") return 4;
  if (type == "bf16") return 2;
  if (type.find_first_of("busf") != 0) return 0;
  const std::uint64_t bits = integer_in(type.substr(1)).value_or(0);
  return bits <= 128 ? static_cast<std::uint32_t>(bits / 8) : 0;
}

std::uint32_t vector_length(std::string_view word) {
  return is_any(word, {"v2", "v4", "v8"}) ? static_cast<std::uint32_t>(word[1] - '0') : 0;
}

}  // namespace cbank::binary::ptx
