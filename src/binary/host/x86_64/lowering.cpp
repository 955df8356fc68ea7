// Lowers x86-64 instructions to steps. Any that is not named here mixes its operands into its
// first.
#include <algorithm>
#include <array>

#include "binary/host/disassembler.hpp"
#include "binary/host/x86_64/x86_64.hpp"

namespace cbank::binary {
namespace {

using namespace host;

/// Each register by its 64-, 32-, 16- and 8-bit names: the six that hold arguments, the other three
/// that a call may change, then those that it preserves.
constexpr auto register_names = std::to_array<std::array<x86_reg, 4>>({
    {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL},
    {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL},
    {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL},
    {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL},
    {X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B},
    {X86_REG_R9, X86_REG_R9D, X86_REG_R9W, X86_REG_R9B},
    {X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL},
    {X86_REG_R10, X86_REG_R10D, X86_REG_R10W, X86_REG_R10B},
    {X86_REG_R11, X86_REG_R11D, X86_REG_R11W, X86_REG_R11B},
    {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL},
    {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL},
    {X86_REG_R12, X86_REG_R12D, X86_REG_R12W, X86_REG_R12B},
    {X86_REG_R13, X86_REG_R13D, X86_REG_R13W, X86_REG_R13B},
    {X86_REG_R14, X86_REG_R14D, X86_REG_R14W, X86_REG_R14B},
    {X86_REG_R15, X86_REG_R15D, X86_REG_R15W, X86_REG_R15B},
});
enum : std::uint8_t { rdi = 0, rsi = 1, rdx = 2, rax = 6, rbp = 10 };

constexpr auto register_numbers = [] {
  std::array<std::uint8_t, X86_REG_ENDING> numbers{};
  numbers.fill(none);
  for (std::size_t i = 0; i < register_names.size(); ++i) {
    for (const x86_reg name : register_names.at(i)) numbers.at(name) = static_cast<std::uint8_t>(i);
  }
  for (const x86_reg first : {X86_REG_XMM0, X86_REG_YMM0, X86_REG_ZMM0}) {
    for (unsigned i = 0; i < 32; ++i)
      numbers.at(first + i) = static_cast<std::uint8_t>(first_vector + i);
  }
  numbers.at(X86_REG_RSP) = stack_pointer;
  return numbers;
}();

/// As many bytes as a repeated string instruction is taken to move.
constexpr std::uint32_t string_bytes = 64;

class lowering {
 public:
  explicit lowering(routine& out) : out_(out) {}

  void lower(const cs_insn& now) {
    now_ = &now;
    operands_ = {now.detail->x86.operands, now.detail->x86.op_count};
    if (!lower_control() && !operands_.empty() && !lower_move() && !lower_integer()) lower_other();
  }

 private:
  bool is(std::initializer_list<std::string_view> prefixes) const {
    const std::string_view name = &now_->mnemonic[0];
    return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
  }

  std::uint8_t emit(step step) {
    step.site = now_->address;
    if (step.target != none || step.action >= operation::store) out_.steps.push_back(step);
    return step.target;
  }

  std::uint8_t add(std::uint8_t target, std::uint8_t from, std::int64_t number = 0) {
    return emit({operation::add, target, from, none, 0, static_cast<std::uint64_t>(number)});
  }

  std::uint8_t address_of(const x86_op_mem& place, std::uint8_t into) {
    const auto displacement = static_cast<std::uint64_t>(place.disp);
    if (place.base == X86_REG_RIP) {
      return emit({.action = operation::address,
                   .target = into,
                   .number = now_->address + now_->size + displacement});
    }
    if (place.segment == X86_REG_FS || place.segment == X86_REG_GS) return emit({.target = into});
    const std::uint8_t index = register_numbers.at(place.index);
    return emit({place.scale > 1 ? operation::index : operation::add, into,
                 register_numbers.at(place.base), index, 0, displacement});
  }

  /// The register that holds the operand's value.
  std::uint8_t read(const cs_x86_op& operand, std::uint8_t into = scratch) {
    if (operand.type == X86_OP_REG) return register_numbers.at(operand.reg);
    if (operand.type == X86_OP_IMM) {
      return emit({.action = operation::number,
                   .target = into,
                   .number = static_cast<std::uint64_t>(operand.imm)});
    }
    return emit({operation::load, into, address_of(operand.mem, into), none, operand.size});
  }

  void write(const cs_x86_op& to, std::uint8_t from) {
    if (to.type == X86_OP_MEM) {
      emit({operation::store, none, address_of(to.mem, scratch_2), from, to.size});
    } else if (to.type == X86_OP_REG) {
      emit({to.size < 4 || from == none ? operation::measure : operation::add,
            register_numbers.at(to.reg), from});
    }
  }

  void push(std::uint8_t from) {
    emit({operation::store, none, add(stack_pointer, stack_pointer, -8), from, 8});
  }

  void pop(std::uint8_t into) {
    emit({operation::load, into, stack_pointer, none, 8});
    add(stack_pointer, stack_pointer, 8);
  }

  bool lower_control() {
    const bool direct = !operands_.empty() && operands_[0].type == X86_OP_IMM;
    const auto target = direct ? static_cast<std::uint64_t>(operands_[0].imm) : 0;
    if (now_->id == X86_INS_CALL || now_->id == X86_INS_JMP) {
      emit({now_->id == X86_INS_CALL ? operation::call : operation::jump, none,
            direct || operands_.empty() ? std::uint8_t{none} : read(operands_[0]), none, 0,
            target});
    } else if (direct && is({"j", "bnd j", "loop"})) {
      emit({operation::branch, none, flags, none, 0, target});
    } else if (now_->id == X86_INS_RET) {
      emit({operation::leave});
    } else if (is({"ud2", "hlt"})) {
      emit({operation::trap});
    } else if (now_->id == X86_INS_LEAVE) {
      add(stack_pointer, rbp);
      pop(rbp);
    } else {
      return now_->id == X86_INS_NOP || is({"prefetch"});
    }
    return true;
  }

  bool lower_move() {
    const cs_x86_op& first = operands_.front();
    const cs_x86_op& last = operands_.back();
    if (now_->id == X86_INS_PUSH) {
      push(read(first));
    } else if (now_->id == X86_INS_POP) {
      pop(scratch);
      write(first, scratch);
    } else if (now_->id == X86_INS_LEA && last.type == X86_OP_MEM) {
      write(first, address_of(last.mem, scratch));
    } else if (is({"rep movs", "rep stos"})) {
      const std::uint8_t from = last.type == X86_OP_MEM
                                    ? emit({operation::load, scratch, rsi, none, string_bytes})
                                    : std::uint8_t{rax};
      emit({operation::store, none, rdi, from, string_bytes});
    } else if (operands_.size() == 2 && is({"mov", "vmov"}) &&
               (first.type == X86_OP_MEM || !is({"movh", "movl"}))) {
      write(first, read(last));
    } else if (is({"cmov"})) {
      const std::uint8_t other = read(last);
      write(first, emit({operation::select, scratch, read(first), other}));
    } else if (is({"set"})) {
      write(first, flags);
    } else if (now_->id == X86_INS_XCHG && operands_.size() == 2) {
      const std::uint8_t old = add(scratch, read(first));
      write(first, read(last, flags));
      write(last, old);
    } else {
      return false;
    }
    return true;
  }

  bool lower_integer() {
    if (operands_.size() != 2) return false;
    const cs_x86_op& first = operands_.front();
    const cs_x86_op& last = operands_.back();
    const bool same = first.type == X86_OP_REG && last.type == X86_OP_REG && first.reg == last.reg;
    const bool adds = now_->id == X86_INS_ADD;
    if (same && is({"xor", "pxor", "sub"})) {
      write(first, emit({operation::number, scratch}));
    } else if (last.type == X86_OP_IMM && (adds || now_->id == X86_INS_SUB)) {
      const auto size = static_cast<std::uint64_t>(last.imm);
      write(first, emit({operation::add, scratch, read(first), none, 0, adds ? size : 0 - size}));
      emit({operation::measure, flags, scratch});
    } else if (first.type == X86_OP_REG && first.reg == X86_REG_RSP) {
      // It is aligned, or makes room for alloca: what follows lies somewhere below.
      add(stack_pointer, stack_pointer, -0x10000);
    } else if (adds || is({"sub", "shr", "sar", "and"})) {
      const std::uint8_t other = read(last, scratch_2);
      write(first, emit({adds ? operation::add : operation::measure, scratch, read(first), other}));
      emit({operation::measure, flags, scratch});
    } else if (now_->id == X86_INS_CMP || now_->id == X86_INS_BT ||
               is({"test", "comis", "ucomis", "vcomis", "vucomis", "ptest", "vptest"})) {
      const std::uint8_t other = read(last, scratch_2);
      emit({operation::measure, flags, read(first), other});
    } else {
      return false;
    }
    return true;
  }

  void lower_other() {
    const bool widens = operands_.size() == 1 && is({"mul", "imul", "div", "idiv"});
    const bool only_reads = widens || (is({"f"}) && !is({"fst", "fist", "fnst"}));
    const bool only_writes = operands_.size() > 2 || is({"cvt", "fst", "fist", "vbroadcast"});
    emit({.target = scratch, .a = widens ? std::uint8_t{rax} : std::uint8_t{none}});
    for (const cs_x86_op& operand :
         operands_.subspan(only_writes && !is({"pinsr", "shuf", "insert", "vf"}) ? 1 : 0)) {
      emit({operation::mix, scratch, scratch, read(operand, scratch_2)});
    }
    if (!only_reads) write(operands_.front(), scratch);
    if (widens) add(rax, add(rdx, scratch));
    if (operands_.front().size <= 8) emit({operation::measure, flags, scratch});
  }

  routine& out_;
  const cs_insn* now_ = nullptr;
  std::span<const cs_x86_op> operands_;
};

}  // namespace

convention x86_64::calls() const {
  return {
      .argument_registers = 6, .changed_registers = 9, .result = rax, .return_address_bytes = 8};
}

routine x86_64::lower(const host_function& function) const {
  thread_local disassembler decoder(CS_ARCH_X86, CS_MODE_64);
  routine out;
  lowering lowerer(out);
  // After an unknown instruction, x86 decoding falls back into step within a few bytes.
  out.complete = decoder.run(function, 1, [&](const cs_insn& now) { lowerer.lower(now); });
  return out;
}

}  // namespace cbank::binary
