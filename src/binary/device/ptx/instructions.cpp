// What each PTX instruction does to addresses and per-lane values. One that is not modelled loses
// every address that it is given.
#include <algorithm>

#include "binary/device/ptx/declarations.hpp"
#include "binary/device/ptx/lowering.hpp"

namespace cbank::binary::ptx {
namespace {

const std::unordered_map<std::string_view, operation>& two_operand_steps() {
  using enum operation;
  static const std::unordered_map<std::string_view, operation> table{
      {"add", add},        {"sub", subtract},    {"mul", multiply}, {"mul24", multiply},
      {"shl", shift_left}, {"shr", shift_right}, {"and", mask},     {"or", merge},
      {"xor", merge},      {"selp", select},     {"slct", select},  {"popc", mix},
      {"clz", mix},        {"brev", mix},        {"bfind", mix},    {"shf", mix},
      {"div", divide}};
  return table;
}

}  // namespace

bool lowering::has(std::string_view part) const {
  return std::ranges::any_of(parts_, [&](auto modifier) { return modifier.starts_with(part); });
}

void lowering::emit(step step) {
  step.conditional = guarded_;
  step.instruction = instruction_;
  out_.steps.push_back(step);
}

operand lowering::partial(operation action, operand a, operand b) {
  emit({.action = action, .target = out_.registers, .a = a, .b = b});
  return operand::reg(out_.registers++);
}

/// An argument's value; of a vector, the first and lowest element.
operand lowering::value(std::size_t position) {
  if (position >= arguments_.size() || arguments_[position].items.empty()) return unknown;
  const argument& given = arguments_[position];
  if (given.displacement == 0) return given.items.front();
  return partial(operation::add, given.items.front(), operand::number(given.displacement));
}

void lowering::write(operand to, operation action, operand a, operand b, std::uint8_t size) {
  // A result that is dropped, as into `_`, still has its load.
  const std::uint32_t target = to.what == operand::kind::reg ? to.value : out_.registers++;
  emit({action, false, size, target, a, b});
}

/// Further results, such as the upper half in `{lo, hi}`, are not known.
void lowering::result(operation action, operand a, operand b) {
  const std::vector<operand>& targets = arguments_.front().items;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    write(targets[i], i == 0 ? action : operation::copy, i == 0 ? a : unknown,
          i == 0 ? b : unknown);
  }
}

void lowering::effect_from(std::size_t first, operation action) {
  for (std::size_t i = first; i < arguments_.size(); ++i) {
    for (const operand& element : arguments_[i].items) emit({.action = action, .a = element});
  }
}

/// `data` is the position of the register, or the vector of them, that is loaded or stored.
std::uint8_t lowering::transfer_size(std::size_t data) const {
  const std::size_t count = data < arguments_.size() ? arguments_[data].items.size() : 1;
  return static_cast<std::uint8_t>(size_of_type(parts_.back()) * std::min<std::size_t>(count, 8));
}

bool lowering::lower_parameter_access(bool stores) {
  if (arguments_.size() < 2) return false;
  const argument& place = arguments_[stores ? 0 : 1];
  if (place.passed.empty() || place.passed.front().what != local_name::kind::parameter)
    return false;
  std::uint32_t offset = place.displacement;
  for (const operand& element : arguments_[stores ? 1 : 0].items) {
    const operand slot = operand::reg(register_of(place.passed.front(), offset));
    write(stores ? slot : element, operation::copy, stores ? element : slot);
    offset += size_of_type(parts_.back());
  }
  return true;
}

bool lowering::lower_memory(std::string_view name) {
  if ((name == "ld" || name == "st") && lower_parameter_access(name == "st")) return true;
  if (name == "ld" || name == "ldu") {
    const operand address = has("param") ? unknown : value(1);
    for (const operand& element : arguments_.front().items) {
      write(element, operation::load, address, unknown, transfer_size(0));
    }
  } else if (name == "st" || name == "red") {
    emit({.action = operation::store, .size = transfer_size(1), .a = value(0)});
    effect_from(1, operation::escape);
    if (has("shared")) effect_from(1, operation::allow_divergence);
  } else if (name == "atom") {
    write(unknown, operation::load, value(1), unknown, transfer_size(0));
    emit({.action = operation::store, .size = transfer_size(0), .a = value(1)});
    effect_from(2, operation::escape);
    // The result is unrelated to the address, so nothing is known of it.
    result(operation::copy, unknown);
  } else if (name == "cp" && has("tensor")) {
    // The map is the address that comes with coordinates.
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (!arguments_[i].is_address || arguments_[i].items.size() < 2) continue;
      write(unknown, operation::load, value(i), unknown, tensor_map_size);
    }
  } else {
    return false;
  }
  return true;
}

/// Of a 64-bit factor only the upper half matters, since the other factor is seldom that large.
void lowering::lower_upper_product() {
  const std::uint32_t bits = 8 * size_of_type(parts_.back());
  operand factor = value(2);
  if (bits == 64) {
    const bool known = factor.what == operand::kind::number;
    factor = known ? operand::number(arguments_[2].upper_half) : unknown;
  } else if (bits == 16 && factor.what == operand::kind::number) {
    factor.value &= 0xffff;
  }
  result(operation::shift_right, partial(operation::multiply_wide, value(1), factor),
         operand::number(std::min(bits, 32U)));
}

bool lowering::lower_integer(std::string_view name) {
  const auto simple = two_operand_steps().find(name);
  if (name == "mul" && has("hi")) {
    lower_upper_product();
  } else if (has("hi")) {
    result(operation::copy, unknown);
  } else if (name == "mul" && has("wide")) {
    operand factor = value(2);
    if (has("u16") && factor.what == operand::kind::number) factor.value &= 0xffff;
    result(operation::multiply_wide, value(1), factor);
  } else if (simple != two_operand_steps().end()) {
    result(simple->second, value(1), value(2));
  } else if (name == "mad" || name == "mad24") {
    result(operation::add, partial(operation::multiply, value(1), value(2)), value(3));
  } else if (name == "neg") {
    result(operation::subtract, operand::number(0), value(1));
  } else if (is_any(name, {"rem", "abs", "not"})) {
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

/// `call (results), callee, (arguments)`, where either list may be absent.
void lowering::lower_call() {
  device_function& self = functions_[self_];
  self.calls_indirectly |= callee_ == no_function;
  if (callee_ != no_function) self.callees.push_back(callee_);
  pending_call& call = calls_.emplace_back();
  for (argument& list : arguments_) {
    if (!list.is_list) continue;
    const bool results = &list == arguments_.data();
    list.passed.resize(list.items.size(), {local_name::kind::label});
    for (std::size_t i = 0; i < list.items.size(); ++i) {
      if (list.passed[i].what == local_name::kind::parameter) continue;
      const operand element = list.items[i];
      const bool direct = element.what == operand::kind::reg;
      list.passed[i] = {local_name::kind::reg,
                        direct ? element.value : partial(operation::copy, element, unknown).value};
    }
    (results ? call.results : call.arguments) = list.passed;
  }
  emit({.action = operation::call, .target = static_cast<std::uint32_t>(out_.calls.size())});
  out_.calls.push_back({callee_});
}

bool lowering::lower_control(std::string_view name) {
  if (name == "call") {
    lower_call();
  } else if (name == "ret") {
    emit({.action = operation::give_back});
  } else if (name == "exit" || name == "trap") {
    emit({.action = operation::stop});
  } else if (name == "brx") {
    emit({.action = operation::jump_anywhere});
  } else {
    return false;
  }
  return true;
}

void lowering::lower_instruction() {
  const std::string_view name = parts_.front();
  if (is_any(name, {"setp", "isspacep"}) || lower_control(name) || lower_memory(name)) return;
  const bool floating = has("f16") || has("f32") || has("f64") || has("bf16");
  if (is_any(name, {"mov", "cvta"}) || (name == "cvt" && !floating)) {
    result(operation::copy, value(1));
  } else if (floating && !is_any(name, {"shfl", "tex", "mma", "wmma", "cp", "multimem"})) {
    result(operation::mix, partial(operation::mix, value(1), value(2)),
           name == "fma" ? value(3) : unknown);
  } else if (floating || !lower_integer(name)) {
    // These take a register first, and do not write it.
    const bool has_result = !arguments_.front().is_address && name != "nanosleep" &&
                            (!name.starts_with("bar") || has("red"));
    effect_from(has_result ? 1 : 0, operation::escape);
    if (has_result) result(operation::copy, unknown);
  }
}

}  // namespace cbank::binary::ptx
