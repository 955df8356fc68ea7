// The lowering of arithmetic. Integer instructions keep the fixed part of an address; the rest only
// pass on whether lanes differ.
#include "binary/device/sass/lowering.hpp"

namespace cbank::binary::sass {

// The modifiers of integer additions.
constexpr unsigned negate_a_bit = 72;
constexpr unsigned wide_add_bit = 73;
constexpr unsigned carry_in_bit = 74;
constexpr unsigned negate_c_bit = 75;

// Those of SHF and LEA.
constexpr unsigned scale_field = 75;
constexpr unsigned shift_right_bit = 76;
constexpr unsigned upper_half_bit = 80;

constexpr unsigned truth_table_field = 72;       ///< Of LOP3.
constexpr unsigned special_register_field = 72;  ///< Of S2R and CS2R.
constexpr unsigned result_size_field = 75;       ///< Of a conversion. 3 means 64 bits.

bool lowering::lower_integer() {
  const unsigned code = now_.general_code();
  const bool adds_two = code == hfma2_mma_or_iadd && text_.architecture >= 100;
  // With a carry in, these make the upper half of an address, which is not followed.
  const bool carries = code == iadd3 || code == lea || code == imad || adds_two;
  const auto upper_product = [&](unsigned name, operand product) {
    compute(name, operation::shift_right, product, operand::number(32));
  };
  if (carries && now_.bit(carry_in_bit)) {
    result(operation::copy, unknown);
  } else if (code == imad_hi) {
    upper_product(target(), partial(operation::multiply_wide, a(), b()));
  } else if (code == mov && now_.form() == 2) {
    // A 64-bit number, from sm_120.
    result(operation::copy,
           patch() != nullptr ? place(*patch()) : operand::number(now_.bits(24, 32)));
    clobber(8, 1);
  } else if (code == mov) {
    result(operation::copy, flexible());
  } else if (code == r2ur || code == r2ur_90) {
    result(operation::copy, a());
  } else if (code == viadd || adds_two) {
    result(negates_flexible() ? operation::subtract : operation::add, signed_a(), flexible());
    if (adds_two && now_.bit(wide_add_bit)) clobber(8, 1);
  } else if (code == iadd3) {
    const operand sum =
        partial(negates_flexible() ? operation::subtract : operation::add, signed_a(), b());
    result(now_.bit(negate_c_bit) ? operation::subtract : operation::add, sum, c());
    if (now_.code() == uiadd3_64) clobber(8, 1);
  } else if (code == imad || code == imad_wide) {
    const operand product = partial(operation::multiply, a(), b());
    const operand wide =
        code == imad_wide ? compute(scratch_3, operation::multiply_wide, a(), b()) : unknown;
    const bool minus = flexible_is_last() ? negates_flexible() : now_.bit(negate_c_bit);
    result(minus ? operation::subtract : operation::add, product, c());
    for_registers(target(), code == imad_wide ? 8 : 4, 1,
                  [&](unsigned name) { upper_product(name, wide); });
  } else if (code == lea) {
    lower_scaled_add();
  } else if (code == shf) {
    lower_shift();
  } else if (code == lop3) {
    lower_logic();
  } else if (code == sel || code == fsel) {
    result(operation::select, a(), flexible());
  } else if (code == imnmx || code == vimnmx || code == vimnmx3 || code == viaddmnmx) {
    const bool three = code == vimnmx3 || code == viaddmnmx;
    const operand either = partial(operation::merge, a(), b());
    result(operation::mask, partial(operation::merge, either, three ? c() : zero), unknown);
  } else if (code == iabs || code == sgxt) {
    result(operation::mask, code == iabs ? flexible() : a(), unknown);
  } else if (code == prmt) {
    // Picking bytes out of data keeps it varying; picking one out of a thread number need not.
    const operand either = partial(operation::merge, a(), c());
    result(operation::mix, partial(operation::mask, either, operand::number(~0x1fU)));
  } else {
    return false;
  }
  return true;
}

operand lowering::signed_a() {
  return now_.bit(negate_a_bit) ? partial(operation::subtract, zero, a()) : a();
}

void lowering::lower_scaled_add() {
  const unsigned shift = now_.bits(scale_field, 5);
  const operand scaled = now_.bit(upper_half_bit)
                             ? partial(operation::shift_right, a(), operand::number(32 - shift))
                             : partial(operation::shift_left, signed_a(), operand::number(shift));
  result(negates_flexible() ? operation::subtract : operation::add, scaled, b());
}

/// A shift of the 64 bits c:a, of which one half is kept.
void lowering::lower_shift() {
  const bool right = now_.bit(shift_right_bit);
  const bool upper = now_.bit(upper_half_bit);
  if (right) return result(operation::shift_right, upper ? c() : a(), b());
  const bool rotates = now_.bits(a_field, 8) == now_.bits(c_field, 8);
  if (upper) return result(operation::mix, rotates ? a() : unknown);
  result(operation::shift_left, a(), b());
}

/// Any function of three bits, given as a truth table.
void lowering::lower_logic() {
  constexpr unsigned a_and_b = 0xc0;
  constexpr unsigned a_or_b = 0xfc;
  constexpr unsigned not_b = 0x33;
  const unsigned table = now_.bits(truth_table_field, 8);
  // A remainder ends with a guarded `not b`, for a divisor of zero, which says nothing of lanes.
  if (table == not_b && now_.guarded()) return result(operation::mask, named(target()), unknown);
  if (table == a_and_b) return result(operation::mask, a(), b());
  if (table == a_or_b) return result(operation::merge, a(), b());
  const operand middle = b();
  if (middle.what != operand::kind::number) {
    const operand either = partial(operation::merge, a(), middle);
    return result(operation::mask, partial(operation::merge, either, c()), unknown);
  }
  // With b known, an input matters only in the bits where flipping it can flip the result.
  const auto mattering = [&](unsigned flips) {
    return operand::number(((flips & 0xcc) != 0 ? middle.value : 0) |
                           ((flips & 0x33) != 0 ? ~middle.value : 0));
  };
  const operand from_a = partial(operation::mask, a(), mattering((table ^ (table >> 4)) & 0x0f));
  const operand from_c =
      compute(scratch_2, operation::mask, c(), mattering((table ^ (table >> 1)) & 0x55));
  result(operation::merge, from_a, from_c);
}

bool lowering::lower_other_arithmetic() {
  switch (now_.general_code()) {
    case hfma2:
    case hfma2_mma_or_iadd:
      // `-0 * 0 + x` is how ptxas moves a number when the integer units are busy.
      if (now_.form() == 2 && now_.bits(a_field, 8) == zero_register) {
        result(operation::copy, flexible());
        return true;
      }
      [[fallthrough]];
    case ffma: result(operation::mix, partial(operation::mix, a(), b()), c()); return true;
    case fmul:
    case fadd:
    case fmnmx:
    case hadd2:
    case hmul2: result(operation::mix, a(), flexible()); return true;
    case dmul:
    case dadd:
    case dfma: {
      const operand two = partial(operation::mix, a(), flexible());
      result(operation::mix, two, now_.code() == dfma ? field(c_field, false) : unknown);
      widen(8);
      return true;
    }
    case f2f_64:
    case f2i_64:
    case i2f_64:
    case frnd_64:
      result(operation::mix, flexible());
      if (now_.bits(result_size_field, 2) == 3) widen(8);
      return true;
    case i2fp:
    case flo:
    case brev:
    case f2f:
    case f2i:
    case i2f:
    case frnd:
    case mufu:
    case popc: result(operation::mix, flexible()); return true;
    case s2r: {
      constexpr unsigned lane_number = 0x00;
      constexpr unsigned thread_x = 0x21;
      const unsigned special = now_.bits(special_register_field, 8);
      const bool varies = special == lane_number || special == thread_x;
      result(operation::copy, varies ? operand{operand::kind::lane} : unknown);
      return true;
    }
    case cs2r:
      result(operation::copy,
             now_.bits(special_register_field, 8) == zero_register ? zero : unknown);
      clobber(8, 1);
      return true;
    case shfl: effect(operation::escape, a()); [[fallthrough]];
    case s2ur:
    case redux:
    case p2r:
    case vote: result(operation::copy, unknown); return true;
    // These write only predicates, or nothing.
    case r2p:
    case fsetp:
    case isetp:
    case plop3:
    case dsetp:
    case hsetp2:
    case fchk: return true;
    default: return false;
  }
}

}  // namespace cbank::binary::sass
