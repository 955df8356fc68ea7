#include "binary/device/sass/lowering.hpp"

#include <algorithm>

namespace cbank::binary::sass {

routine lowering::run() {
  const std::size_t count = text_.code.size() / instruction_size;
  std::vector<std::uint32_t> first_steps;
  for (index_ = 0; index_ < count; ++index_) {
    first_steps.push_back(static_cast<std::uint32_t>(out_.steps.size()));
    now_ = instruction_at(text_.code, index_);
    lower_instruction();
  }
  for (step& step : out_.steps) {
    if (step.action == operation::jump || step.action == operation::enter) {
      step.target = first_steps[step.target];
    }
  }
  for (const std::size_t index : guessed_escapes_) {
    operand& source = out_.steps[index].a;
    source = slots_.at(source.value) == unused ? unknown : named(source.value);
  }
  name_ports();
  slot(scratch);
  return std::move(out_);
}

void lowering::name_ports() {
  for (unsigned name = first_argument; name <= last_argument; ++name) {
    if (slots_.at(name) == unused) continue;
    out_.parameters.push_back({name, slot(name)});
    if (name < first_preserved) out_.results.push_back({name, slot(name)});
  }
}

void lowering::lower_instruction() {
  if (std::ranges::binary_search(suspects_, index_)) {
    if (const auto source = now_.constant_operand()) lower_fixed_read(*source);
  }
  if (!lower_integer() && !lower_other_arithmetic() && !lower_memory() && !lower_control()) {
    lower_unknown();
  }
}

/// Which fields of an unknown instruction are registers, of which kind and how wide, is not known.
void lowering::lower_unknown() {
  std::bitset<register_names> seen;
  for (const unsigned position : {target_field, a_field, b_field, 40U, c_field}) {
    for (const bool shared : {false, true}) {
      // Only a uniform register is ever at bit 40.
      if (position == 40 && !shared) continue;
      for_registers(name_at(position, shared), 16, 0, [&](unsigned name) {
        if (seen[name]) return;
        seen.set(name);
        guessed_escapes_.push_back(out_.steps.size());
        emit({.action = operation::escape, .a = operand::reg(name)});
      });
    }
  }
  if (now_.form() != 1) effect(operation::escape, flexible());
  clobber(16, 0);
}

std::uint32_t lowering::slot(unsigned name) {
  if (slots_.at(name) == unused) slots_.at(name) = out_.registers++;
  return slots_.at(name);
}

unsigned lowering::name_at(unsigned position, bool shared) const {
  const unsigned width = register_bits(text_.architecture, shared);
  const unsigned number = now_.bits(position, width);
  if (number == (1U << width) - 1) return zero_register;
  return shared ? first_uniform + number : number;
}

operand lowering::named(unsigned name) {
  return name == zero_register ? zero : operand::reg(slot(name));
}
operand lowering::field(unsigned position, bool shared) { return named(name_at(position, shared)); }

operand lowering::place(const reference& at) {
  return compute(scratch_2, operation::add, operand::address_of(at.variable),
                 operand::number(at.offset));
}

const reference* lowering::patch() const {
  const auto found = text_.patches.find(index_ * instruction_size);
  return found == text_.patches.end() ? nullptr : &found->second;
}

operand lowering::word_in(unsigned bank, std::uint32_t offset) {
  if (bank == driver_bank && offset == bank_address_slot(text_.architecture)) {
    return {operand::kind::bank};
  }
  if (bank == literal_bank && offset + 4 <= text_.literals.size()) {
    return operand::number(load<std::uint32_t>(text_.literals, offset));
  }
  const auto found = text_.addresses->find(offset);
  return bank == address_bank && found != text_.addresses->end() ? place(found->second) : unknown;
}

operand lowering::flexible() {
  switch (now_.form()) {
    case 1: return field(b_field, now_.is_uniform());
    case 2:
    case 4: return patch() != nullptr ? place(*patch()) : operand::number(now_.bits(32, 32));
    case 6:
    case 7: return field(b_field, true);
    default: break;
  }
  const auto source = now_.constant_operand();
  return source && patch() == nullptr ? word_in(source->bank, source->offset) : unknown;
}

bool lowering::flexible_is_last() const {
  return now_.form() == 2 || now_.form() == 3 || now_.form() == 7;
}
operand lowering::a() { return field(a_field, now_.is_uniform()); }
operand lowering::b() {
  return flexible_is_last() ? field(c_field, now_.is_uniform()) : flexible();
}
operand lowering::c() {
  return flexible_is_last() ? flexible() : field(c_field, now_.is_uniform());
}
bool lowering::negates_flexible() const {
  constexpr unsigned negate_flexible_bit = 63;
  return now_.form() != 2 && now_.form() != 4 && now_.bit(negate_flexible_bit);
}

operand lowering::compute(unsigned name, operation action, operand first, operand second,
                          std::uint8_t size) {
  // A result that goes to the zero register is dropped, but a load still reads.
  if (name == zero_register) name = scratch;
  const bool conditional = (name < scratch || action == operation::load_constant) && now_.guarded();
  emit({action, conditional, size, slot(name), first, second});
  return operand::reg(slot(name));
}

operand lowering::partial(operation action, operand first, operand second) {
  return compute(scratch, action, first, second);
}

unsigned lowering::target() const {
  const unsigned code = now_.code();
  return name_at(target_field, now_.is_uniform() || code == ldcu || code == r2ur ||
                                   code == r2ur_90 || code == s2ur || code == redux);
}

void lowering::result(operation action, operand first, operand second) {
  compute(target(), action, first, second);
}

void lowering::widen(unsigned size) {
  for_registers(target(), size, 1,
                [&](unsigned name) { compute(name, operation::load, named(target())); });
}

void lowering::clobber(unsigned size, unsigned skip) {
  for_registers(target(), size, skip,
                [&](unsigned name) { compute(name, operation::clobber, named(name)); });
}

void lowering::emit(step step) {
  step.instruction = static_cast<std::uint32_t>(index_);
  out_.steps.push_back(step);
}

void lowering::effect(operation action, operand on, std::uint8_t size) {
  if (on.what == operand::kind::reg || on.what == operand::kind::bank) {
    emit({.action = action, .conditional = now_.guarded(), .size = size, .a = on});
  }
}

void lowering::transfer(operation action, bool conditional, std::size_t to) {
  emit({action, conditional, 0, static_cast<std::uint32_t>(to)});
}

}  // namespace cbank::binary::sass
