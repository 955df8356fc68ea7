#include "binary/device/ptx/lowering.hpp"

#include <algorithm>
#include <utility>

namespace cbank::binary::ptx {

routine lowering::run(const function_text& text) {
  out_.unordered = true;
  std::vector<local_name> results;
  std::vector<local_name> parameters;
  results.reserve(text.results.size());
  parameters.reserve(text.parameters.size());
  for (const formal& result_name : text.results) results.push_back(declare(result_name));
  for (const formal& parameter_name : text.parameters)
    parameters.push_back(declare(parameter_name));
  tokeniser tokens(text.body);
  for (auto first = tokens.next(); !first.empty(); first = tokens.next()) {
    if (first == "{") {
      scopes_.enter();
    } else if (first == "}") {
      scopes_.leave();
    } else if (first == ".loc") {
      locations_.read_location(tokens, {self_, instruction_});
    } else if (first == ".file") {
      locations_.read_file(tokens);
    } else if (first == "@") {
      guarded_ = true;
      if (tokens.next() == "!") tokens.next();
    } else if (first.starts_with('.')) {
      read_declaration(first, tokens, text);
    } else if (is_word(first) && tokens.accept(":")) {
      read_label(first);
    } else if (is_word(first)) {
      read_instruction(first, tokens);
      guarded_ = false;
      ++instruction_;
    }
  }
  // Control may reach the end of the body. A function without one has no steps.
  if (text.body.data() != nullptr) emit({.action = operation::give_back});
  for (const parameter& declared : parameters_) {
    for (const auto& [offset, reg] : declared.registers) {
      if (declared.address_taken) emit({.action = operation::escape, .a = operand::reg(reg)});
    }
  }
  out_.parameters = ports_of(parameters);
  out_.results = ports_of(results);
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    out_.calls[i].arguments = ports_of(calls_[i].arguments);
    out_.calls[i].results = ports_of(calls_[i].results);
  }
  return std::move(out_);
}

local_name lowering::declare(const formal& name) {
  local_name meaning{local_name::kind::reg, out_.registers};
  if (name.is_register) {
    ++out_.registers;
  } else {
    meaning = {local_name::kind::parameter, static_cast<std::uint32_t>(parameters_.size())};
    parameters_.emplace_back();
  }
  scopes_.declare(name.name, meaning);
  return meaning;
}

/// Any other directive is passed over.
void lowering::read_declaration(std::string_view space, tokeniser& tokens,
                                const function_text& text) {
  // nvcc writes `.reg .b32`, but inline PTX often has `.reg.b32`.
  space = space.substr(0, space.find('.', 1));
  const bool declares = is_any(space, {".reg", ".param", ".local", ".shared", ".const", ".global"});
  bool at_name = true;
  int depth = 0;
  for (auto token = tokens.require("a statement"); token != ";";
       token = tokens.require("a statement")) {
    if (token == "{") ++depth;
    if (token == "}") --depth;
    at_name |= token == "," && depth == 0;
    if (!declares || !at_name || !is_name(token)) continue;
    at_name = false;
    if (const auto constant = text.constants.find(token.data()); constant != text.constants.end()) {
      scopes_.declare(token, {local_name::kind::variable, constant->second});
    } else if (tokens.accept("<")) {
      scopes_.declare_range(token, tokens.require_integer("a declaration"));
    } else {
      declare({token, space != ".param"});
    }
  }
}

void lowering::read_label(std::string_view name) {
  const auto here = static_cast<std::uint32_t>(out_.steps.size());
  scopes_.declare(name, {local_name::kind::label, here});
  if (auto waiting = forward_jumps_.extract(name)) {
    for (const std::size_t jump : waiting.mapped()) out_.steps[jump].target = here;
  }
}

void lowering::read_branch(tokeniser& tokens) {
  const std::string_view name = tokens.require("a statement");
  const auto label = scopes_.find(name);
  const bool backward = label && label->what == local_name::kind::label;
  const auto next = static_cast<std::uint32_t>(out_.steps.size() + 1);
  if (!backward) forward_jumps_[name].push_back(out_.steps.size());
  emit({.action = operation::jump, .target = backward ? label->index : next});
}

void lowering::read_instruction(std::string_view opcode, tokeniser& tokens) {
  parts_.clear();
  for (std::string_view rest = opcode; !rest.empty();) {
    parts_.push_back(rest.substr(0, rest.find('.')));
    rest.remove_prefix(std::min(rest.size(), parts_.back().size() + 1));
  }
  if (parts_.front() == "bra") return read_branch(tokens);
  arguments_.assign(1, {});
  callee_ = no_function;
  int depth = 0;
  bool in_list = false;
  for (std::string_view before, token = tokens.require("a statement"); token != ";";
       before = std::exchange(token, tokens.require("a statement"))) {
    if (is_word(token)) add_item(token, before == "-", in_list);
    arguments_.back().is_address |= token == "[";
    arguments_.back().is_list |= token == "(";
    if (is_any(token, {"[", "{", "("})) ++depth;
    if (is_any(token, {"]", "}", ")"})) --depth;
    if (token == ",") in_list = depth != 0;
    if (token == "," && depth == 0) arguments_.emplace_back();
  }
  lower_instruction();
}

void lowering::add_item(std::string_view word, bool negative, bool follows_comma) {
  argument& current = arguments_.back();
  if (word.front() < '0' || word.front() > '9') return current.items.push_back(named(word));
  const auto integer = integer_in(word);
  const std::uint64_t whole = negative ? 0 - integer.value_or(0) : integer.value_or(0);
  const auto number = static_cast<std::uint32_t>(whole);
  const bool follows_base =
      !current.items.empty() && !follows_comma &&
      (current.is_address || current.items[0].what == operand::kind::variable);
  if (follows_base) {
    current.displacement += number;
  } else {
    current.items.push_back(integer ? operand::number(number) : unknown);
    current.upper_half = static_cast<std::uint32_t>(whole >> 32);
  }
}

operand lowering::named(std::string_view word) {
  if (word == "%tid.x" || word == "%laneid") return {operand::kind::lane};
  if (const auto local = scopes_.find(word)) {
    if (local->what == local_name::kind::reg) return operand::reg(local->index);
    if (local->what == local_name::kind::variable) return operand::address_of(local->index);
    if (local->what == local_name::kind::parameter) {
      argument& current = arguments_.back();
      current.passed.resize(current.items.size(), {local_name::kind::label});
      current.passed.push_back(*local);
      parameters_[local->index].address_taken |= !current.is_address && !current.is_list;
    }
    return unknown;
  }
  if (const auto found = names_.variables.find(word);
      found != names_.variables.end() && !scopes_.is_in_range(word)) {
    return operand::address_of(found->second);
  }
  if (const auto found = names_.functions.find(word);
      found != names_.functions.end() && !scopes_.is_in_range(word)) {
    if (parts_.front() == "call") {
      callee_ = found->second;
    } else {
      functions_[found->second].address_taken = true;
    }
    return unknown;
  }
  const auto [entry, is_new] = registers_.try_emplace(word, out_.registers);
  if (is_new) ++out_.registers;
  return operand::reg(entry->second);
}

std::uint32_t lowering::register_of(local_name name, std::uint32_t offset) {
  const auto [entry, is_new] =
      parameters_[name.index].registers.try_emplace(offset, out_.registers);
  if (is_new) ++out_.registers;
  return entry->second;
}

/// A port's key is the position in the list, and the offset within that parameter.
std::vector<port> lowering::ports_of(std::span<const local_name> names) const {
  std::vector<port> ports;
  for (std::uint64_t i = 0; i < names.size(); ++i) {
    if (names[i].what == local_name::kind::reg) ports.push_back({i << 32, names[i].index});
    if (names[i].what != local_name::kind::parameter) continue;
    for (const auto& [offset, reg] : parameters_[names[i].index].registers) {
      ports.push_back({(i << 32) | offset, reg});
    }
  }
  return ports;
}

}  // namespace cbank::binary::ptx
