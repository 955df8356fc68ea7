// Lowers AArch64 instructions to steps. Any that is not named here mixes its operands into its
// first.
#include <algorithm>

#include "binary/host/aarch64/aarch64.hpp"
#include "binary/host/disassembler.hpp"

namespace cbank::binary {
namespace {

using namespace host;

struct register_name {
  std::uint8_t number = none;
  std::uint32_t bytes = 8;
};

register_name name_of(unsigned name) {
  const auto in = [&](unsigned first, unsigned count) { return name - first < count; };
  const auto from = [&](unsigned first, unsigned base = 0) {
    return static_cast<std::uint8_t>(base + name - first);
  };
  if (in(ARM64_REG_X0, 29)) return {from(ARM64_REG_X0)};
  if (in(ARM64_REG_W0, 31)) return {from(ARM64_REG_W0), 4};
  if (name == ARM64_REG_X29 || name == ARM64_REG_X30)
    return {static_cast<std::uint8_t>(name == ARM64_REG_X29 ? 29 : 30)};
  if (name == ARM64_REG_SP) return {stack_pointer};
  for (const auto& [first, bytes] : {std::pair(ARM64_REG_B0, 1U),
                                     {ARM64_REG_H0, 2U},
                                     {ARM64_REG_S0, 4U},
                                     {ARM64_REG_D0, 8U},
                                     {ARM64_REG_Q0, 16U},
                                     {ARM64_REG_V0, 16U}}) {
    if (in(first, 32)) return {from(first, first_vector), bytes};
  }
  return {none, name == ARM64_REG_WZR ? 4U : 8U};
}

class lowering {
 public:
  explicit lowering(routine& out) : out_(out) {}

  void lower(const cs_insn& now) {
    now_ = &now;
    name_ = &now.mnemonic[0];
    operands_ = {&now.detail->arm64.operands[0], now.detail->arm64.op_count};
    if (lower_control() || operands_.empty() || operands_[0].type != ARM64_OP_REG) return;
    if (!lower_memory() && !lower_integer()) lower_other();
  }

 private:
  bool is(std::initializer_list<std::string_view> names) const {
    return std::ranges::find(names, name_) != names.end();
  }

  std::uint8_t emit(step step) {
    step.site = now_->address;
    if (step.target != none || step.action >= operation::store) out_.steps.push_back(step);
    return step.target;
  }

  static std::uint64_t number_in(const cs_arm64_op& operand) {
    return static_cast<std::uint64_t>(operand.imm)
           << (operand.shift.type == ARM64_SFT_LSL ? operand.shift.value % 64 : 0);
  }

  std::uint8_t target() const { return name_of(operands_[0].reg).number; }

  /// The register that holds an operand's value.
  std::uint8_t read(std::size_t position, std::uint8_t into = scratch) {
    if (position >= operands_.size()) return none;
    const cs_arm64_op& operand = operands_[position];
    if (operand.type == ARM64_OP_IMM)
      return emit({.action = operation::number, .target = into, .number = number_in(operand)});
    if (operand.type != ARM64_OP_REG) return none;
    const bool zero = operand.reg == ARM64_REG_XZR || operand.reg == ARM64_REG_WZR;
    return zero ? emit({operation::number, into}) : name_of(operand.reg).number;
  }

  bool lower_control() {
    const std::uint64_t to =
        operands_.empty() ? 0 : static_cast<std::uint64_t>(operands_.back().imm);
    if (is({"bl", "b"})) {
      emit({name_ == "b" ? operation::jump : operation::call, none, none, none, 0, to});
    } else if (is({"blr", "br"})) {
      emit({name_ == "br" ? operation::jump : operation::call, none, read(0)});
    } else if (name_.starts_with("b.") || is({"cbz", "cbnz", "tbz", "tbnz"})) {
      emit({operation::branch, none, name_.starts_with("b.") ? std::uint8_t{flags} : read(0), none,
            0, to});
    } else if (name_.starts_with("ret")) {
      emit({operation::leave});
    } else if (name_ == "brk") {
      emit({operation::trap});
    } else {
      return false;
    }
    return true;
  }

  bool lower_memory() {
    const auto place = std::ranges::find(operands_, ARM64_OP_MEM, &cs_arm64_op::type);
    const bool loads = name_.starts_with("ld");
    if (place == operands_.end() || (!loads && !name_.starts_with("st"))) return false;
    const std::uint8_t base = name_of(place->mem.base).number;
    const bool steps_after = place + 1 != operands_.end();
    const auto displacement =
        steps_after ? 0 : static_cast<std::uint64_t>(std::int64_t{place->mem.disp});
    const bool scaled = place->shift.value != 0 || place->ext != ARM64_EXT_INVALID;
    emit({scaled ? operation::index : operation::add, scratch_2, base,
          name_of(place->mem.index).number, 0, displacement});
    if (steps_after) {
      emit({operation::add, base, base, read(operands_.size() - 1)});
    } else if (now_->detail->arm64.writeback) {
      emit({operation::add, base, scratch_2});
    }
    // An exclusive store first names the register for its status.
    const std::size_t first = !loads && name_.find('x') != std::string_view::npos ? 1 : 0;
    for (std::size_t i = first; i < static_cast<std::size_t>(place - operands_.begin()); ++i) {
      const register_name data = name_of(operands_[i].reg);
      const std::uint32_t size = name_.ends_with('b')    ? 1
                                 : name_.ends_with('h')  ? 2
                                 : name_.ends_with("sw") ? 4
                                                         : data.bytes;
      if (i > first) emit({operation::add, scratch_2, scratch_2, none, 0, size});
      emit(loads ? step{operation::load, data.number, scratch_2, none, size}
                 : step{operation::store, none, scratch_2, read(i), size});
    }
    return true;
  }

  bool lower_integer() {
    const cs_arm64_op& last = operands_.back();
    const bool by_number = last.type == ARM64_OP_IMM;
    if (is({"adr", "adrp"})) {
      emit({.action = operation::address, .target = target(), .number = number_in(last)});
    } else if (is({"mov", "movz", "fmov"}) && operands_[0].vector_index < 0) {
      emit({operation::add, target(), read(1)});
    } else if (name_ == "movk") {
      emit({operation::add, target(), target(), none, 0, number_in(last)});
    } else if (is({"add", "sub"}) && by_number) {
      emit({operation::add, target(), read(1), none, 0,
            name_ == "add" ? number_in(last) : 0 - number_in(last)});
    } else if (name_ == "add") {
      const bool scaled = last.shift.value != 0 || last.ext != ARM64_EXT_INVALID;
      emit({scaled && target() != stack_pointer ? operation::index : operation::add, target(),
            read(1), read(2, scratch_2)});
    } else if (is({"madd", "smaddl", "umaddl"})) {
      emit({operation::index, target(), read(3, scratch_2),
            emit({operation::measure, scratch, read(1), read(2)})});
    } else if (name_ == "csel") {
      emit({operation::select, target(), read(1), read(2, scratch_2)});
    } else if (is({"cmp", "cmn", "tst", "fcmp", "fcmpe", "ccmp", "ccmn"})) {
      emit({operation::measure, flags, read(0), read(1, scratch_2)});
    } else if (is({"cset", "csetm"})) {
      emit({operation::measure, target(), flags});
    } else if (name_ == "sub" && target() == stack_pointer) {
      emit({operation::add, stack_pointer, stack_pointer, none, 0, 0 - std::uint64_t{0x10000}});
    } else if (is({"sub", "subs", "lsr", "asr", "and", "ands"})) {
      emit({operation::measure, target(), read(1), read(2, scratch_2)});
      if (name_.ends_with('s')) emit({operation::measure, flags, target()});
    } else {
      return false;
    }
    return true;
  }

  void lower_other() {
    // Writing one lane keeps the others.
    emit({.target = scratch, .a = operands_[0].vector_index < 0 ? std::uint8_t{none} : target()});
    for (std::size_t i = 1; i < operands_.size(); ++i)
      emit({operation::mix, scratch, scratch, read(i, scratch_2)});
    emit({operation::add, target(), scratch});
    if (now_->detail->arm64.update_flags) emit({operation::measure, flags, scratch});
  }

  routine& out_;
  const cs_insn* now_ = nullptr;
  std::string_view name_;
  std::span<const cs_arm64_op> operands_;
};

}  // namespace

convention aarch64::calls() const {
  return {.argument_registers = 8, .changed_registers = 19, .result = 0, .return_address_bytes = 0};
}

routine aarch64::lower(const host_function& function) const {
  thread_local disassembler decoder(CS_ARCH_ARM64, CS_MODE_ARM);
  routine out;
  lowering lowerer(out);
  out.complete = decoder.run(function, 4, [&](const cs_insn& now) { lowerer.lower(now); });
  return out;
}

}  // namespace cbank::binary
