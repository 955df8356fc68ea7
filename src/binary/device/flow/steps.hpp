// The few operations that matter for following an address. PTX and machine code are both lowered
// to these, so that one analysis serves both.
#pragma once

#include <cstdint>
#include <vector>

namespace cbank::binary {

struct operand {
  enum class kind : std::uint8_t {
    unknown,   ///< Any value that is the same across a warp, as far as is known.
    reg,       ///< Register number `value`.
    number,    ///< The number `value`.
    lane,      ///< threadIdx.x, or the lane number.
    variable,  ///< The address of variable number `value`.
    bank,      ///< The generic address of the constant bank.
  };
  kind what = kind::unknown;
  std::uint32_t value = 0;

  static constexpr operand reg(std::uint32_t index) { return {kind::reg, index}; }
  static constexpr operand number(std::uint32_t value) { return {kind::number, value}; }
  static constexpr operand address_of(std::uint32_t index) { return {kind::variable, index}; }
};

enum class operation : std::uint8_t {
  // These give `target` a value.
  copy,           ///< a
  add,            ///< a + b
  subtract,       ///< a - b
  multiply,       ///< a * b
  shift_left,     ///< a << b
  shift_right,    ///< a >> b
  mask,           ///< a & b
  merge,          ///< Each bit from the same bit of a and b.
  select,         ///< a or b.
  mix,            ///< Any bit from any bit of a and b.
  blur,           ///< Unknown, and perhaps not written at all.
  load_constant,  ///< `size` bytes at a, in the constant bank.
  load,           ///< `size` bytes at a, in any memory.
  // These only use their operands.
  store,  ///< To the address a.
  /// The load that gave a may differ between lanes and is no fault: it copies a table to shared
  /// memory, which is the cure for such loads, or it picks a function, and then lanes take turns.
  excuse,
  escape,  ///< The value a goes where it cannot be followed.
  // These end a block. `target` is a step number.
  jump,
  jump_anywhere,
  stop,
};

struct step {
  operation action = operation::copy;
  bool conditional = false;
  std::uint8_t size = 0;
  std::uint32_t target = 0;
  operand a = {};
  operand b = {};
};

struct routine {
  std::vector<step> steps;
  std::uint32_t registers = 0;
  /// Each register holds one variable of the program, as in PTX, so the order of steps is
  /// irrelevant and there are no jumps.
  bool unordered = false;
};

}  // namespace cbank::binary
