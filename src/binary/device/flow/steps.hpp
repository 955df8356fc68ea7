// The few operations that matter for following an address. PTX and machine code are both lowered
// to these, so that one analysis serves both.
#pragma once

#include <cstdint>
#include <vector>

namespace cbank::binary {

/// The bytes of a `CUtensorMap`, which a tensor copy reads.
inline constexpr std::uint8_t tensor_map_size = 128;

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
  multiply_wide,  ///< a * b, in 64 bits.
  divide,         ///< a / b
  shift_left,     ///< a << b
  shift_right,    ///< a >> b
  mask,           ///< a & b
  merge,          ///< Each bit from the same bit of a and b.
  select,         ///< a or b.
  mix,            ///< Any bit from any bit of a and b.
  clobber,        ///< Either a, or something unknown.
  load_constant,  ///< `size` bytes at a, in the constant bank.
  load,           ///< `size` bytes at a, in any memory.
  // These only use their operands.
  store,  ///< To the address a.
  /// The load that gave a is not reported as divergent. Either it copies a table to shared memory,
  /// which is the cure for divergent loads, or it picks a function, whose calls diverge anyway.
  allow_divergence,
  escape,  ///< The value a goes where it cannot be followed.
  call,    ///< `target` is an index into `routine::calls`.
  // These end a block. `target` is a step number.
  jump,
  enter,  ///< A call to code within the routine: a jump, after which the next step runs too.
  jump_anywhere,
  give_back,  ///< A return to the routine's caller.
  stop,
};

struct step {
  operation action = operation::copy;
  bool conditional = false;
  std::uint8_t size = 0;
  std::uint32_t target = 0;
  operand a = {};
  operand b = {};
  std::uint32_t instruction = 0;  ///< Which one it comes from, counted within the function.

  bool yields() const { return action <= operation::load; }
  bool ends_block() const { return action >= operation::jump; }
};

/// A register that passes a value into or out of a function. Both sides know it by its key.
struct port {
  std::uint64_t key = 0;
  std::uint32_t reg = 0;
};

struct call_site {
  std::uint32_t callee = 0;  ///< An index of the image's functions; past them if it is not known.
  std::vector<port> arguments = {};
  std::vector<port> results = {};
};

struct routine {
  std::vector<step> steps;
  std::uint32_t registers = 0;
  /// Each register holds one variable of the program, as in PTX, so the order of steps is
  /// irrelevant to their values.
  bool unordered = false;
  std::vector<port> parameters = {};  ///< Sorted by key, as all ports are.
  std::vector<port> results = {};
  std::vector<call_site> calls = {};
};

}  // namespace cbank::binary
