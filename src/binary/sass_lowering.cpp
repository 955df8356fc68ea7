// Lowers machine code to steps. Only instructions that compute addresses and indices are modelled.
// Any other may have overwritten its target, and loses whatever address it was given.
#include <algorithm>
#include <array>
#include <bitset>

#include "binary/sass.hpp"
#include "binary/sass_instruction.hpp"

namespace cbank::binary::sass {
namespace {

// Registers are named by one number: general ones, then uniform ones, then two scratch registers.
constexpr unsigned first_uniform = 256;
constexpr unsigned scratch = 512;
constexpr unsigned scratch_2 = 513;
constexpr unsigned register_names = 514;
constexpr unsigned zero_register = 255;

constexpr operand unknown{};
constexpr operand zero = operand::number(0);

class lowering {
 public:
  explicit lowering(const section& text) : text_(text) { slots_.fill(unused); }

  routine run() {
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

 private:
  static constexpr std::uint32_t unused = ~0U;

  // Operands.

  std::uint32_t slot(unsigned name) {
    if (slots_.at(name) == unused) slots_.at(name) = out_.registers++;
    return slots_.at(name);
  }

  unsigned name_at(unsigned position, bool shared) const {
    const unsigned width = shared && text_.architecture < 100 ? 6 : 8;
    const unsigned number = now_.bits(position, width);
    if (number == (1U << width) - 1) return zero_register;
    return shared ? first_uniform + number : number;
  }

  operand named(unsigned name) { return name == zero_register ? zero : operand::reg(slot(name)); }
  operand field(unsigned position, bool shared) { return named(name_at(position, shared)); }
  bool is_uniform() const {
    const unsigned code = now_.code();
    return (code & 0x1c0) == uniform || (code > vimnmx + 1 && code < 0x60 && now_.bit(91));
  }

  operand place(const reference& at) {
    return compute(scratch_2, operation::add, operand::address_of(at.variable),
                   operand::number(at.offset));
  }

  const reference* patch() const {
    const auto found = text_.patches.find(index_ * instruction_size);
    return found == text_.patches.end() ? nullptr : &found->second;
  }

  /// The value of one word at a fixed place in a bank.
  operand word_in(unsigned bank, std::uint32_t offset) {
    if (bank == driver_bank && offset == bank_address_slot(text_.architecture)) {
      return {operand::kind::bank};
    }
    if (bank == literal_bank && offset + 4 <= text_.literals.size()) {
      return operand::number(load<std::uint32_t>(text_.literals, offset));
    }
    const auto found = text_.addresses->find(offset);
    return bank == address_bank && found != text_.addresses->end() ? place(found->second) : unknown;
  }

  /// Bits 32 to 63 hold a register, a number, a constant or a uniform register.
  operand flexible() {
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

  bool flexible_is_last() const { return now_.form() == 2 || now_.form() == 3 || now_.form() == 7; }
  operand a() { return field(24, is_uniform()); }
  operand b() { return flexible_is_last() ? field(64, is_uniform()) : flexible(); }
  operand c() { return flexible_is_last() ? flexible() : field(64, is_uniform()); }
  bool negates_flexible() const { return now_.form() != 2 && now_.form() != 4 && now_.bit(63); }

  // Steps.

  operand compute(unsigned name, operation action, operand first, operand second = unknown,
                  std::uint8_t size = 0) {
    // A result that goes to the zero register is dropped, but a load still reads.
    if (name == zero_register) name = scratch;
    const bool conditional = name < scratch && now_.guarded();
    out_.steps.push_back({action, conditional, size, slot(name), first, second});
    return operand::reg(slot(name));
  }

  operand partial(operation action, operand first, operand second) {
    return compute(scratch, action, first, second);
  }

  unsigned target() const {
    const unsigned code = now_.code();
    return name_at(16,
                   is_uniform() || code == ldcu || code == r2ur || code == r2ur_90 || code == s2ur);
  }

  void result(operation action, operand first, operand second = unknown) {
    compute(target(), action, first, second);
  }

  /// Calls `visit` for each of the registers that hold `size` bytes, after the first `skip`.
  template <class Visit>
  static void for_registers(unsigned first, unsigned size, unsigned skip, Visit visit) {
    if (first == zero_register) return;
    for (unsigned i = skip; i < (size + 3) / 4 && (first + i) % 256 != zero_register; ++i) {
      visit(first + i);
    }
  }

  /// Gives the registers after the target, which hold the rest of a wide result, the same lanes.
  void widen(unsigned size) {
    for_registers(target(), size, 1,
                  [&](unsigned name) { compute(name, operation::load, named(target())); });
  }

  void blur(unsigned size, unsigned skip) {
    for_registers(target(), size, skip,
                  [&](unsigned name) { compute(name, operation::blur, named(name)); });
  }

  void effect(operation action, operand on) {
    if (on.what == operand::kind::reg) out_.steps.push_back({.action = action, .a = on});
  }

  void transfer(operation action, bool conditional, std::size_t to = 0) {
    out_.steps.push_back({action, conditional, 0, static_cast<std::uint32_t>(to)});
  }

  // Instructions.

  void lower_instruction() {
    if (!lower_integer() && !lower_other_arithmetic() && !lower_memory() && !lower_control()) {
      effect(operation::escape, a());
      effect(operation::escape, flexible());
      effect(operation::escape, field(64, is_uniform()));
      blur(16, 0);
    }
  }

  /// The opcode, with a uniform instruction mapped to its general twin.
  unsigned general_code() const {
    if (now_.code() == uiadd3_64) return iadd3;
    return now_.code() >= uniform && now_.code() < uniform + hadd2 ? now_.code() - uniform
                                                                   : now_.code();
  }

  bool lower_integer() {
    const unsigned code = general_code();
    const bool adds_two = code == hfma2_mma_or_iadd && text_.architecture >= 100;
    // With a carry in, these make the upper half of an address, which is not followed.
    const bool carries = code == iadd3 || code == lea || code == imad || adds_two;
    if ((carries && now_.bit(74)) || code == imad_hi) {
      result(operation::copy, unknown);
    } else if (code == mov && now_.form() == 2) {
      // A 64-bit number, from sm_120.
      result(operation::copy,
             patch() != nullptr ? place(*patch()) : operand::number(now_.bits(24, 32)));
      blur(8, 1);
    } else if (code == mov) {
      result(operation::copy, flexible());
    } else if (code == r2ur || code == r2ur_90) {
      result(operation::copy, a());
    } else if (code == viadd || adds_two) {
      result(negates_flexible() ? operation::subtract : operation::add, signed_a(), flexible());
      if (adds_two && now_.bit(73)) blur(8, 1);
    } else if (code == iadd3) {
      const operand sum =
          partial(negates_flexible() ? operation::subtract : operation::add, signed_a(), b());
      result(now_.bit(75) ? operation::subtract : operation::add, sum, c());
      if (now_.code() == uiadd3_64) blur(8, 1);
    } else if (code == imad || code == imad_wide) {
      const operand product = partial(operation::multiply, a(), b());
      const bool minus = flexible_is_last() ? negates_flexible() : now_.bit(75);
      result(minus ? operation::subtract : operation::add, product, c());
      for_registers(target(), code == imad_wide ? 8 : 4, 1,
                    [&](unsigned name) { compute(name, operation::copy, unknown); });
    } else if (code == lea) {
      lower_scaled_add();
    } else if (code == shf) {
      lower_shift();
    } else if (code == lop3) {
      lower_logic();
    } else if (code == sel || code == fsel) {
      result(operation::select, a(), b());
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

  operand signed_a() { return now_.bit(72) ? partial(operation::subtract, zero, a()) : a(); }

  void lower_scaled_add() {
    const unsigned shift = now_.bits(75, 5);
    const operand scaled = now_.bit(80)
                               ? partial(operation::shift_right, a(), operand::number(32 - shift))
                               : partial(operation::shift_left, signed_a(), operand::number(shift));
    result(negates_flexible() ? operation::subtract : operation::add, scaled, b());
  }

  /// A shift of the 64 bits c:a, of which one half is kept.
  void lower_shift() {
    const bool right = now_.bit(76);
    const bool upper = now_.bit(80);
    if (right) return result(operation::shift_right, upper ? c() : a(), b());
    const bool rotates = now_.bits(24, 8) == now_.bits(64, 8);
    if (upper) return result(operation::mix, rotates ? a() : unknown);
    result(operation::shift_left, a(), b());
  }

  /// Any function of three bits, given as a truth table.
  void lower_logic() {
    constexpr unsigned a_and_b = 0xc0;
    constexpr unsigned a_or_b = 0xfc;
    constexpr unsigned not_b = 0x33;
    const unsigned table = now_.bits(72, 8);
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

  bool lower_other_arithmetic() {
    switch (general_code()) {
      case hfma2:
      case hfma2_mma_or_iadd:
        // `-0 * 0 + x` is how ptxas moves a number when the integer units are busy.
        if (now_.form() == 2 && now_.bits(24, 8) == zero_register) {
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
        result(operation::mix, two, now_.code() == dfma ? field(64, false) : unknown);
        widen(8);
        return true;
      }
      case f2f_64:
      case f2i_64:
      case i2f_64:
      case frnd_64:
        result(operation::mix, flexible());
        if (now_.bits(75, 2) == 3) widen(8);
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
        const unsigned special = now_.bits(72, 8);
        const bool varies = special == lane_number || special == thread_x;
        result(operation::copy, varies ? operand{operand::kind::lane} : unknown);
        return true;
      }
      case cs2r:
        result(operation::copy, now_.bits(72, 8) == zero_register ? zero : unknown);
        blur(8, 1);
        return true;
      case shfl: effect(operation::escape, a()); [[fallthrough]];
      case s2ur:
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

  void lower_constant_load(const bank_operand& source) {
    if (!source.index || source.bank != user_bank) {
      if (source.index && source.bank == address_bank) {
        for (const auto& [offset, at] : *text_.addresses) effect(operation::escape, place(at));
      }
      // Without -rdc, a function pointer is an index into the caller's literals.
      if (source.index && source.bank == literal_bank)
        effect(operation::excuse, field(24, source.uniform_index));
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
    const operand address = partial(operation::add, field(24, source.uniform_index), base);
    compute(target(), operation::load_constant, address, unknown, source.size);
    widen(source.size);
  }

  /// `[Ra + UR + displacement]`. Bit 91 brings in the uniform register, unless bit 76 makes it a
  /// cache descriptor.
  operand load_address() {
    const bool short_form = now_.code() == ld && !now_.bit(91);
    const auto displacement = short_form ? now_.signed_bits(32, 32) : now_.signed_bits(40, 24);
    const operand base = now_.bit(91) && !now_.bit(76) ? field(32, true) : zero;
    return partial(operation::add, partial(operation::add, a(), base),
                   operand::number(static_cast<std::uint32_t>(displacement)));
  }

  operand store_address() {
    return partial(operation::add, a(), now_.bit(91) ? field(64, true) : zero);
  }

  bool lower_memory() {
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
        compute(target(), operation::load, now_.code() <= ldg ? load_address() : a(), unknown,
                size);
        widen(size);
        return true;
      case atom:
      case atomg:
        compute(scratch_2, operation::load, store_address(), unknown, 4);
        effect(operation::store, store_address());
        effect(operation::escape, field(32, false));
        // Each lane gets its own ticket.
        result(operation::copy, unknown);
        blur(8, 1);
        return true;
      case red:
        effect(operation::store, store_address());
        effect(operation::escape, field(32, false));
        return true;
      case st:
      case stg: effect(operation::store, store_address()); [[fallthrough]];
      case stl:
      case sts: {
        const unsigned data = now_.code() == st && !now_.bit(91) ? 64 : 32;
        for_registers(name_at(data, false), size, 0, [&](unsigned name) {
          effect(operation::escape, named(name));
          if (now_.code() == sts) effect(operation::excuse, named(name));
        });
        return true;
      }
      default: return false;
    }
  }

  std::optional<std::size_t> branch_target() const {
    const std::int64_t to =
        static_cast<std::int64_t>(index_) + 1 + now_.branch_distance(text_.architecture) / 16;
    const auto count = static_cast<std::int64_t>(text_.code.size() / instruction_size);
    return to >= 0 && to < count ? std::optional(static_cast<std::size_t>(to)) : std::nullopt;
  }

  /// The registers that the code from `first` to its first unguarded return may write.
  const std::bitset<register_names>& written_by(std::size_t first) {
    const auto [entry, is_new] = callees_.try_emplace(first);
    if (!is_new) return entry->second;
    const instruction caller = now_;
    for (std::size_t i = first; i < text_.code.size() / instruction_size; ++i) {
      now_ = instruction_at(text_.code, i);
      if (now_.code() == ret && !now_.guarded()) break;
      if (now_.code() < bar || now_.code() >= ld) entry->second.set(target());
    }
    now_ = caller;
    return entry->second;
  }

  /// A callee in the same section is entered with the caller's registers. The caller goes on with
  /// its own, less those that the callee writes, so that call sites do not mix.
  void lower_call() {
    const bool local = now_.code() == call_relative && now_.form() == 4;
    if (const auto callee = local ? branch_target() : std::nullopt) {
      transfer(operation::jump, true, *callee);
      const auto& written = written_by(*callee);
      for (unsigned name = 0; name < scratch; ++name) {
        if (written[name] && name != zero_register) compute(name, operation::blur, named(name));
      }
      return;
    }
    for (unsigned name = first_argument; name <= last_argument; ++name) {
      effect(operation::escape, named(name));
      if (name < first_preserved) compute(name, operation::copy, unknown);
    }
  }

  void lower_return() {
    for (unsigned name = 0; name < scratch; ++name) {
      const bool is_result = name >= first_argument && name < first_preserved;
      const bool in_local_callee =
          std::ranges::any_of(callees_, [&](const auto& callee) { return callee.second[name]; });
      if (name != zero_register && (callees_.empty() ? is_result : in_local_callee)) {
        effect(operation::escape, named(name));
      }
    }
    transfer(operation::stop, now_.guarded());
  }

  bool lower_control() {
    // Besides its guard, a branch can test a second predicate or whether the warp has diverged.
    const bool conditional =
        now_.guarded() || now_.bits(87, 4) != 7 || now_.bits(32, 2) != 0 || now_.form() != 4;
    switch (now_.code()) {
      case bra:
        if (const auto to = branch_target()) transfer(operation::jump, conditional, *to);
        return true;
      case brx:
      case brxu: transfer(operation::jump_anywhere, now_.guarded()); return true;
      case call_absolute:
      case call_relative: lower_call(); return true;
      case ret: lower_return(); return true;
      case exit: transfer(operation::stop, conditional); return true;
      case nop:
      case depbar:
      case bar:
      case bsync:
      case break_sync:
      case bssy:
      case yield:
      case warpsync:
      case membar:
      case errbar: return true;
      default: return false;
    }
  }

  // The calling convention between sections.
  static constexpr unsigned first_argument = 4;
  static constexpr unsigned first_preserved = 16;
  static constexpr unsigned last_argument = 19;

  const section& text_;
  std::size_t index_ = 0;
  instruction now_{};
  routine out_;
  std::array<std::uint32_t, register_names> slots_{};
  std::map<std::size_t, std::bitset<register_names>> callees_;
};

}  // namespace

routine lower(const section& text) { return lowering(text).run(); }

}  // namespace cbank::binary::sass
