#include "binary/host/calls.hpp"

#include <capstone/capstone.h>

#include <algorithm>

#include "binary/host/x86_64/x86_64.hpp"

namespace cbank::binary {
namespace {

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
constexpr std::size_t changed_by_calls = 9;
constexpr std::size_t untracked = register_names.size();

constexpr auto register_slots = [] {
  std::array<std::uint8_t, X86_REG_ENDING> slots{};
  slots.fill(untracked);
  for (std::size_t i = 0; i < register_names.size(); ++i) {
    for (const x86_reg name : register_names.at(i)) slots.at(name) = static_cast<std::uint8_t>(i);
  }
  return slots;
}();

/// Builds the trace of one function, an instruction at a time.
class tracker {
 public:
  tracker(const host_image& host, std::uint64_t begin, std::uint64_t end)
      : host_(host), begin_(begin), end_(end) {}

  void see(const cs_insn& now) {
    const cs_x86& detail = now.detail->x86;
    const std::span operands(detail.operands, detail.op_count);
    for (const cs_x86_op& one : operands) note_mention(now, one);
    if (operands.empty()) return;
    if (now.id == X86_INS_CALL || now.id == X86_INS_JMP) return see_transfer(now, operands[0]);
    const bool writes_register = operands[0].type == X86_OP_REG && now.id != X86_INS_PUSH &&
                                 now.id != X86_INS_CMP && now.id != X86_INS_TEST;
    const bool moves = now.id == X86_INS_MOV || now.id == X86_INS_MOVABS || now.id == X86_INS_LEA;
    const bool clears = now.id == X86_INS_XOR && writes_register &&
                        operands.back().type == X86_OP_REG &&
                        operands.back().reg == operands[0].reg;
    const known_value result =
        moves ? value_of(now, operands.back()) : known_value{0, clears ? now.address : 0};
    if (result.site == now.address) loaded_.push_back(result.value);
    if (operands[0].type == X86_OP_MEM && result.site != 0) out_.stored.push_back(result.site);
    if (writes_register) slot(operands[0].reg) = operands[0].size >= 4 ? result : known_value{};
  }

  void see_unknown() { out_.fully_decoded = false; }

  function_trace finish() { return std::move(out_); }

 private:
  known_value& slot(x86_reg name) {
    registers_.back() = {};
    return registers_.at(register_slots.at(name));
  }

  static std::optional<std::uint64_t> fixed_address(const cs_insn& now, const cs_x86_op& one) {
    if (one.type != X86_OP_MEM || one.mem.index != X86_REG_INVALID) return {};
    const auto displacement = static_cast<std::uint64_t>(one.mem.disp);
    if (one.mem.base == X86_REG_RIP) return now.address + now.size + displacement;
    return one.mem.base == X86_REG_INVALID ? std::optional(displacement) : std::nullopt;
  }

  void note_mention(const cs_insn& now, const cs_x86_op& one) {
    const bool immediate = one.type == X86_OP_IMM && one.imm > 0xffff;
    const auto target = immediate ? static_cast<std::uint64_t>(one.imm) : fixed_address(now, one);
    if (!target) return;
    out_.mentions.push_back({now.address, *target, static_cast<std::uint8_t>(now.size),
                             immediate || now.id == X86_INS_LEA});
  }

  known_value value_of(const cs_insn& now, const cs_x86_op& one) {
    if (one.type == X86_OP_REG) return slot(one.reg);
    if (one.type == X86_OP_IMM) return {static_cast<std::uint64_t>(one.imm), now.address};
    auto address = fixed_address(now, one);
    if (address && now.id != X86_INS_LEA) address = host_.pointer_at(*address);
    return address ? known_value{*address, now.address} : known_value{};
  }

  void see_transfer(const cs_insn& now, const cs_x86_op& where) {
    const std::uint64_t target = value_of(now, where).value;
    if (now.id == X86_INS_JMP && target >= begin_ && target < end_) return;
    host_call& call = out_.calls.emplace_back(host_call{target, {}, std::move(loaded_)});
    loaded_.clear();
    std::copy_n(registers_.begin(), call.arguments.size(), call.arguments.begin());
    std::fill_n(registers_.begin(), changed_by_calls, known_value{});
  }

  const host_image& host_;
  std::uint64_t begin_;
  std::uint64_t end_;
  std::array<known_value, untracked + 1> registers_{};
  std::vector<std::uint64_t> loaded_;
  function_trace out_;
};

class decoder {
 public:
  decoder() {
    if (cs_open(CS_ARCH_X86, CS_MODE_64, &handle_) != CS_ERR_OK) {
      throw std::runtime_error("Capstone cannot decode x86-64");
    }
    cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
    instruction_ = cs_malloc(handle_);
  }
  decoder(const decoder&) = delete;
  decoder& operator=(const decoder&) = delete;
  ~decoder() {
    cs_free(instruction_, 1);
    cs_close(&handle_);
  }

  void run(byte_view code, std::uint64_t address, tracker& track) {
    const std::uint8_t* next = code.data();
    for (std::size_t left = code.size(); left > 0;) {
      if (cs_disasm_iter(handle_, &next, &left, &address, instruction_)) {
        track.see(*instruction_);
      } else {
        // An instruction newer than Capstone. x86 decoding falls back into step within a few bytes.
        ++next, ++address, --left;
        track.see_unknown();
      }
    }
  }

 private:
  csh handle_ = 0;
  cs_insn* instruction_ = nullptr;
};

}  // namespace

function_trace x86_64::trace(const host_image& host, const host_function& function) const {
  thread_local decoder reader;
  tracker track(host, function.address, function.address + function.code.size());
  reader.run(function.code, function.address, track);
  return track.finish();
}

}  // namespace cbank::binary
