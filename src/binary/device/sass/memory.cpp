// The lowering of loads, stores and atomics.
#include "binary/device/sass/lowering.hpp"

namespace cbank::binary::sass {

void lowering::lower_fixed_read(const bank_operand& source) {
  const operand address = patch() != nullptr ? place(*patch()) : operand::number(source.offset);
  compute(scratch, operation::load_constant, address, unknown, source.size);
}

void lowering::lower_constant_load(const bank_operand& source) {
  if (!source.index || source.bank != user_bank) {
    if (source.index && source.bank == address_bank) {
      for (const auto& [offset, at] : *text_.addresses) effect(operation::escape, place(at));
    }
    // Without -rdc, a function pointer is an index into the caller's literals.
    if (source.index && source.bank == literal_bank) {
      effect(operation::allow_divergence, field(a_field, source.uniform_index));
    }
    const bool known = !source.index && patch() == nullptr;
    for_registers(target(), source.size, 0, [&](unsigned name) {
      const std::uint32_t offset = source.offset + 4 * (name - target());
      compute(name, operation::copy, known ? word_in(source.bank, offset) : unknown);
    });
    return;
  }
  const auto displacement = static_cast<std::int16_t>(source.offset);
  const operand base = patch() != nullptr
                           ? place(*patch())
                           : operand::number(static_cast<std::uint32_t>(displacement));
  const operand address = partial(operation::add, field(a_field, source.uniform_index), base);
  compute(target(), operation::load_constant, address, unknown, source.size);
  widen(source.size);
}

/// `[Ra + base + displacement]`, where `base` is a uniform register or zero.
operand lowering::address_from(operand base, bool short_form) {
  const auto displacement = short_form ? now_.signed_bits(32, 32) : now_.signed_bits(40, 24);
  return partial(operation::add, partial(operation::add, a(), base),
                 operand::number(static_cast<std::uint32_t>(displacement)));
}

operand lowering::load_address() {
  // With this bit, the uniform register is a cache descriptor and no part of the address.
  constexpr unsigned descriptor_bit = 76;
  const bool has_base = now_.has_uniform_flag() && !now_.bit(descriptor_bit);
  return address_from(has_base ? field(b_field, true) : zero,
                      now_.code() == ld && !now_.has_uniform_flag());
}

operand lowering::store_address() {
  const bool has_base = now_.has_uniform_flag();
  return address_from(has_base ? field(c_field, true) : zero, now_.code() == st && !has_base);
}

bool lowering::lower_memory() {
  const std::uint8_t size = now_.transfer_size();
  switch (now_.code()) {
    case ldc:
    case ldcu:
    case uldc:
    case uldc_indexed: {
      const auto source = now_.constant_operand();
      if (source) lower_constant_load(*source);
      return source.has_value();
    }
    case ld:
    case ldg:
    case lds:
    case ldl:
      compute(target(), operation::load, now_.code() <= ldg ? load_address() : a(), unknown, size);
      widen(size);
      return true;
    case utmaldg:
    case utmastg:
    case utmaredg:
    case utmapf:
      compute(scratch, operation::load, field(a_field, true), unknown, tensor_map_size);
      return true;
    case atom:
    case atomg:
      compute(scratch_2, operation::load, store_address(), unknown, 4);
      effect(operation::store, store_address());
      effect(operation::escape, field(b_field, false));
      // The result is unrelated to the address, so nothing is known of it.
      result(operation::copy, unknown);
      clobber(8, 1);
      return true;
    case red:
      effect(operation::store, store_address());
      effect(operation::escape, field(b_field, false));
      return true;
    case st:
    case stg: effect(operation::store, store_address(), size); [[fallthrough]];
    case stl:
    case sts: {
      const unsigned data = now_.code() == st && !now_.has_uniform_flag() ? c_field : b_field;
      for_registers(name_at(data, false), size, 0, [&](unsigned name) {
        effect(operation::escape, named(name));
        if (now_.code() == sts) effect(operation::allow_divergence, named(name));
      });
      return true;
    }
    default: return false;
  }
}

}  // namespace cbank::binary::sass
