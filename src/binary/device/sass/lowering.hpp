// Lowers machine code to steps. Only instructions that compute addresses and indices are modelled.
// Any other may have overwritten its target, and loses whatever address it was given.
#pragma once

#include <array>
#include <bitset>

#include "binary/device/flow/steps.hpp"
#include "binary/device/sass/instruction.hpp"
#include "binary/device/sass/reader.hpp"

namespace cbank::binary::sass {

// Registers are named by one number: general ones, then uniform ones, then three scratch registers.
inline constexpr unsigned first_uniform = 256;
inline constexpr unsigned scratch = 512;
inline constexpr unsigned scratch_2 = 513;
inline constexpr unsigned scratch_3 = 514;
inline constexpr unsigned register_names = 515;
inline constexpr unsigned zero_register = 255;

// The calling convention between sections.
inline constexpr unsigned first_argument = 4;
inline constexpr unsigned first_preserved = 16;
inline constexpr unsigned last_argument = 19;

inline constexpr operand unknown{};
inline constexpr operand zero = operand::number(0);

/// `a()`, `b()` and `c()` are the current instruction's sources. Each `lower_` function that
/// returns a bool says whether it knew the instruction.
class lowering {
 public:
  /// Of the reads at fixed places, only the instructions in `suspects`, sorted, become steps.
  lowering(const section& text, std::span<const std::size_t> suspects)
      : text_(text), suspects_(suspects) {
    slots_.fill(unused);
  }

  routine run();

 private:
  static constexpr std::uint32_t unused = ~0U;

  void lower_instruction();
  void lower_unknown();
  void name_ports();

  // Operands.
  std::uint32_t slot(unsigned name);
  unsigned name_at(unsigned position, bool shared) const;
  operand named(unsigned name);
  operand field(unsigned position, bool shared);
  operand place(const reference& at);
  const reference* patch() const;
  /// The value of one word at a fixed place in a bank.
  operand word_in(unsigned bank, std::uint32_t offset);
  /// Bits 32 to 63 hold a register, a number, a constant or a uniform register.
  operand flexible();
  bool flexible_is_last() const;
  operand a();
  operand b();
  operand c();
  bool negates_flexible() const;

  // Steps. A partial result goes to the scratch register.
  operand compute(unsigned name, operation action, operand first, operand second = unknown,
                  std::uint8_t size = 0);
  operand partial(operation action, operand first, operand second);
  unsigned target() const;
  void result(operation action, operand first, operand second = unknown);
  /// Gives the registers after the target, which hold the rest of a wide result, the same lanes.
  void widen(unsigned size);
  void clobber(unsigned size, unsigned skip);
  void emit(step step);
  void effect(operation action, operand on, std::uint8_t size = 0);
  void transfer(operation action, bool conditional, std::size_t to = 0);

  /// Calls `visit` for each of the registers that hold `size` bytes, after the first `skip`.
  template <class Visit>
  static void for_registers(unsigned first, unsigned size, unsigned skip, Visit visit) {
    if (first == zero_register) return;
    for (unsigned i = skip; i < (size + 3) / 4 && (first + i) % 256 != zero_register; ++i) {
      visit(first + i);
    }
  }

  // arithmetic.cpp
  bool lower_integer();
  operand signed_a();
  void lower_scaled_add();
  void lower_shift();
  void lower_logic();
  bool lower_other_arithmetic();

  // memory.cpp
  void lower_fixed_read(const bank_operand& source);
  void lower_constant_load(const bank_operand& source);
  operand address_from(operand base, bool short_form);
  operand load_address();
  operand store_address();
  bool lower_memory();

  // control.cpp
  std::optional<std::size_t> branch_target() const;
  const std::bitset<register_names>& written_by(std::size_t first);
  void lower_call();
  void lower_return();
  bool lower_control();

  const section& text_;
  std::span<const std::size_t> suspects_;
  std::size_t index_ = 0;
  instruction now_{};
  routine out_;
  std::array<std::uint32_t, register_names> slots_{};
  std::map<std::size_t, std::bitset<register_names>> callees_;  ///< What each writes.
  std::bitset<register_names> written_by_callees_;
  /// The escapes of unknown instructions. Their operands stay register names until `run` ends, so
  /// that a register that nothing else uses gets no slot.
  std::vector<std::size_t> guessed_escapes_;
};

}  // namespace cbank::binary::sass
