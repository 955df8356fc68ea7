#include "binary/device/sass/lowering.hpp"

namespace cbank::binary::sass {

routine lowering::run() {
  const std::size_t count = text_.code.size() / instruction_size;
  std::vector<std::uint32_t> first_steps;
  for (index_ = 0; index_ < count; ++index_) {
    first_steps.push_back(static_cast<std::uint32_t>(out_.steps.size()));
    now_ = instruction_at(text_.code, index_);
    lower_instruction();
  }
  for (step& one : out_.steps) {
    if (one.action == operation::jump) one.target = first_steps[one.target];
  }
  slot(scratch);
  return std::move(out_);
}

void lowering::lower_instruction() {
  if (!lower_integer() && !lower_other_arithmetic() && !lower_memory() && !lower_control()) {
    effect(operation::escape, a());
    effect(operation::escape, flexible());
    effect(operation::escape, field(64, is_uniform()));
    blur(16, 0);
  }
}

std::uint32_t lowering::slot(unsigned name) {
  if (slots_.at(name) == unused) slots_.at(name) = out_.registers++;
  return slots_.at(name);
}

unsigned lowering::name_at(unsigned position, bool shared) const {
  const unsigned width = shared && text_.architecture < 100 ? 6 : 8;
  const unsigned number = now_.bits(position, width);
  if (number == (1U << width) - 1) return zero_register;
  return shared ? first_uniform + number : number;
}

operand lowering::named(unsigned name) {
  return name == zero_register ? zero : operand::reg(slot(name));
}
operand lowering::field(unsigned position, bool shared) { return named(name_at(position, shared)); }
bool lowering::is_uniform() const {
  const unsigned code = now_.code();
  return (code & 0x1c0) == uniform || (code > vimnmx + 1 && code < 0x60 && now_.bit(91));
}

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
    case 1: return field(32, is_uniform());
    case 2:
    case 4: return patch() != nullptr ? place(*patch()) : operand::number(now_.bits(32, 32));
    case 6:
    case 7: return field(32, true);
    default: break;
  }
  const auto source = now_.constant_operand();
  return source && patch() == nullptr ? word_in(source->bank, source->offset) : unknown;
}

bool lowering::flexible_is_last() const {
  return now_.form() == 2 || now_.form() == 3 || now_.form() == 7;
}
operand lowering::a() { return field(24, is_uniform()); }
operand lowering::b() { return flexible_is_last() ? field(64, is_uniform()) : flexible(); }
operand lowering::c() { return flexible_is_last() ? flexible() : field(64, is_uniform()); }
bool lowering::negates_flexible() const {
  return now_.form() != 2 && now_.form() != 4 && now_.bit(63);
}

operand lowering::compute(unsigned name, operation action, operand first, operand second,
                          std::uint8_t size) {
  // A result that goes to the zero register is dropped, but a load still reads.
  if (name == zero_register) name = scratch;
  const bool conditional = name < scratch && now_.guarded();
  out_.steps.push_back({action, conditional, size, slot(name), first, second});
  return operand::reg(slot(name));
}

operand lowering::partial(operation action, operand first, operand second) {
  return compute(scratch, action, first, second);
}

unsigned lowering::target() const {
  const unsigned code = now_.code();
  return name_at(16,
                 is_uniform() || code == ldcu || code == r2ur || code == r2ur_90 || code == s2ur);
}

void lowering::result(operation action, operand first, operand second) {
  compute(target(), action, first, second);
}

void lowering::widen(unsigned size) {
  for_registers(target(), size, 1,
                [&](unsigned name) { compute(name, operation::load, named(target())); });
}

void lowering::blur(unsigned size, unsigned skip) {
  for_registers(target(), size, skip,
                [&](unsigned name) { compute(name, operation::blur, named(name)); });
}

void lowering::effect(operation action, operand on) {
  if (on.what == operand::kind::reg) out_.steps.push_back({.action = action, .a = on});
}

void lowering::transfer(operation action, bool conditional, std::size_t to) {
  out_.steps.push_back({action, conditional, 0, static_cast<std::uint32_t>(to)});
}

}  // namespace cbank::binary::sass
