// The few operations that matter for following an address through host code. Each processor's
// instructions are lowered to these, so that one analysis serves all.
#pragma once

#include <cstdint>
#include <vector>

namespace cbank::binary::host {

/// Registers are numbered alike on all processors: the general ones, with those that hold arguments
/// first and in order, then the vector ones, then these.
enum : std::uint8_t {
  first_vector = 32,
  stack_pointer = 64,
  flags,
  scratch,
  scratch_2,
  register_count,
  none = register_count,
};

enum class operation : std::uint8_t {
  // These give `target` a value.
  number,   ///< `number`, which the instruction holds as it is.
  address,  ///< `number`, which is an address.
  add,      ///< a + b + `number`
  index,    ///< a + `number`, plus some multiple of b.
  select,   ///< a or b.
  mix,      ///< Anything of a and b. An address among them is lost from sight.
  measure,  ///< The same, but no address comes through, as in a comparison or a difference.
  load,     ///< `size` bytes at a.
  // These do not.
  store,  ///< `size` bytes of b, at a.
  call,   ///< To a.
  // These end a block.
  branch,  ///< To `number` or not, as a decides.
  jump,    ///< To a, or else to `number`.
  leave,   ///< A return.
  trap,
};

struct step {
  operation action = operation::mix;
  std::uint8_t target = none;
  std::uint8_t a = none;
  std::uint8_t b = none;
  std::uint32_t size = 0;
  std::uint64_t number = 0;
  std::uint64_t site = 0;  ///< The address of the instruction.
};

struct routine {
  std::vector<step> steps;
  bool complete = true;  ///< False if some bytes could not be decoded.
};

struct convention {
  std::uint8_t argument_registers;
  std::uint8_t changed_registers;  ///< The general ones below this number do not outlast a call.
  std::uint8_t result;
  std::uint8_t return_address_bytes;  ///< What a call puts on the stack.
};

}  // namespace cbank::binary::host
