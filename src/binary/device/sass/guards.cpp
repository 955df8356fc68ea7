#include "binary/device/sass/guards.hpp"

#include <algorithm>
#include <bitset>

#include "binary/device/sass/instruction.hpp"

namespace cbank::binary::sass {
namespace {

/// General registers, then uniform ones.
using register_set = std::bitset<512>;

/// One instruction, as far as it moves values between registers.
class effects {
 public:
  effects(instruction now, unsigned architecture) : now_(now), architecture_(architecture) {
    const unsigned code = now.code();
    const bool loads = code == ldc || code == ldcu || code == uldc || code == uldc_indexed;
    is_uniform = code == ldcu || now.is_uniform();
    general = now.general_code();
    const bool compares =
        general == isetp || general == fsetp || general == dsetp || general == hsetp2;
    const bool is_arithmetic = code < nop && code != r2ur_90;
    computes = loads || (is_arithmetic && !compares && general != plop3 && general != r2p);
    tests = compares;
    if (loads) {
      name(written, target_field, is_uniform, (now.transfer_size() + 3U) / 4);
      name(read, a_field, is_uniform, 1);
    } else if (is_arithmetic) {
      read_arithmetic();
    } else if (code == s2r || code == s2ur) {
      name(written, target_field, code == s2ur, 1);
    } else if (code >= ld || code == r2ur_90) {
      read_memory();
    }
  }

  register_set read;
  register_set written;
  unsigned general = 0;
  bool is_uniform = false;
  bool computes = false;  ///< Its only effect is on `written`.
  bool tests = false;

 private:
  void name(register_set& into, unsigned position, bool shared, unsigned count) const {
    const unsigned width = register_bits(architecture_, shared);
    const unsigned none = (1U << width) - 1;
    const unsigned first = now_.bits(position, width);
    for (unsigned number = first; number < std::min(first + count, none); ++number)
      into.set((shared ? 256 : 0) + number);
  }

  void read_arithmetic() {
    const bool is_double = general >= dmul && general <= dfma;
    const unsigned words = is_double || now_.code() == uiadd3_64 ? 2 : 1;
    const bool only_flexible =
        general == mov || general == iabs || general >= flo || general == i2fp;
    const bool has_third = general == iadd3 || general == lea || general == lop3 ||
                           general == prmt || general == shf || general == ffma ||
                           general == dfma || general == hfma2 || general == vimnmx3 ||
                           general == viaddmnmx || (general >= imad && general <= imad_hi);
    if (computes) name(written, target_field, is_uniform, general == imad_wide ? 2 : words);
    if (!only_flexible) name(read, a_field, is_uniform, words);
    if (now_.form() == 1 || now_.form() >= 6)
      name(read, b_field, is_uniform || now_.form() >= 6, words);
    if (has_third) name(read, c_field, is_uniform, general == imad_wide ? 2 : words);
  }

  void read_memory() {
    const unsigned code = now_.code();
    const bool loads = code == ld || code == ldg || code == ldl || code == lds;
    const bool stores = code >= st && code <= sts;
    const unsigned words = loads || stores ? (now_.transfer_size() + 3U) / 4 : 4;
    name(read, a_field, false, loads || stores ? 2 : 4);
    if (loads || stores) name(read, loads ? b_field : c_field, true, 2);
    if (!loads) name(read, b_field, false, words);
    if (!loads && !stores) name(read, c_field, false, words);
    if (!stores)
      name(written, target_field, code == r2ur || code == r2ur_90 || code == redux,
           loads ? words : 1);
  }

  instruction now_;
  unsigned architecture_;
};

/// Which registers and predicates hold one value for a whole launch, in the order of the code.
class fixed_values {
 public:
  /// `position` is that of a predicate's three bits.
  bool is_guard(instruction now, unsigned position, bool shared) const {
    const unsigned number = now.bits(position, 3);
    return number != true_predicate && predicates_[(shared ? 8 : 0) + number];
  }

  void execute(instruction now, const effects& does) {
    const bool selects = does.general == sel || does.general == fsel || does.general == fmnmx ||
                         does.general == imnmx;
    const bool combines =
        (selects || does.tests) && now.bits(predicate_source_field, 3) != true_predicate;
    const bool fixed = (does.read & ~registers_).none() && does.general != vote &&
                       does.general != cs2r && does.general != p2r &&
                       (now.bits(guard_field, 3) == true_predicate ||
                        is_guard(now, guard_field, does.is_uniform)) &&
                       (!combines || is_guard(now, predicate_source_field, does.is_uniform));
    registers_ = fixed && does.computes ? registers_ | does.written : registers_ & ~does.written;
    const unsigned target = (does.is_uniform ? 8 : 0) + now.bits(predicate_target_field, 3);
    if (does.tests || does.general == lop3) {
      predicates_[target] = fixed;
    } else if (does.general == plop3) {
      // With bit 67, it copies a uniform predicate into an ordinary one.
      const auto holds = [&](unsigned position, bool shared) {
        return now.bits(position, 3) == true_predicate || is_guard(now, position, shared);
      };
      predicates_[target] = holds(predicate_source_field, does.is_uniform) &&
                            holds(77, does.is_uniform) && holds(68, does.is_uniform || now.bit(67));
    } else if (does.general == r2p) {
      predicates_ =
          fixed ? predicates_ | std::bitset<16>(0x7f) : predicates_ & std::bitset<16>(0xff00);
    } else if (does.general == iadd3 || does.general == lea || does.general == vote ||
               now.code() == shfl) {
      predicates_[target] = false;
    }
  }

 private:
  register_set registers_;
  std::bitset<16> predicates_;
};

/// What a fixed predicate can do to an instruction: drop a select's sources, or skip it.
enum class guard : std::uint8_t { none, drops, skips };

std::vector<guard> find_guarded(const section& text, std::size_t count) {
  std::vector<guard> guarded(count, guard::none);
  fixed_values values;
  std::size_t skipped_to = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const instruction now = instruction_at(text.code, i);
    const effects does(now, text.architecture);
    const bool is_branch = now.code() == bra;
    // From sm_100, a branch can test a uniform predicate instead.
    const bool predicated = values.is_guard(now, guard_field, does.is_uniform) ||
                            (is_branch && now.form() == 2 && values.is_guard(now, 24, true));
    const bool selects = does.general == sel || does.general == fsel;
    if (selects && values.is_guard(now, predicate_source_field, does.is_uniform))
      guarded[i] = guard::drops;
    if (i < skipped_to || predicated) guarded[i] = guard::skips;
    // A jump from inside a skipped part leads past its `else`.
    if (is_branch && (predicated || (i < skipped_to && !now.guarded()))) {
      const std::int64_t distance = now.branch_distance(text.architecture) / 16;
      if (distance > 0)
        skipped_to = std::max(skipped_to, i + 1 + static_cast<std::size_t>(distance));
    }
    if (now.code() == exit && predicated) skipped_to = count;
    values.execute(now, does);
  }
  return guarded;
}

/// The bytes of the bank that surely matter, and whether an indexed read does.
struct sure_reads {
  std::vector<bool> bytes = std::vector<bool>(bank_capacity + 16);
  bool indexed = false;
};

sure_reads find_sure_reads(const section& text, const std::vector<guard>& guarded) {
  sure_reads sure;
  register_set needed;
  for (std::size_t i = guarded.size(); i-- > 0;) {
    if (guarded[i] == guard::skips) continue;
    const instruction now = instruction_at(text.code, i);
    const effects does(now, text.architecture);
    if (guarded[i] == guard::drops) {
      needed &= ~does.written;
      continue;
    }
    const bool loops = now.code() == bra && now.branch_distance(text.architecture) < -16;
    if (loops || now.code() == ret || now.code() == call_relative || now.code() == call_absolute)
      needed.set();
    if (does.computes && (needed & does.written).none()) continue;
    if (const auto source = now.constant_operand(); source && source->bank == user_bank) {
      sure.indexed |= source->index.has_value();
      if (!source->index)
        std::fill_n(sure.bytes.begin() + source->offset, std::min<std::size_t>(source->size, 16),
                    true);
    }
    if (!now.guarded()) needed &= ~does.written;
    needed |= does.read;
  }
  return sure;
}

}  // namespace

void mark_guarded_reads(const section& text, std::span<const variable> variables, kernel& marked) {
  const std::vector<guard> guarded = find_guarded(text, text.code.size() / instruction_size);
  if (std::ranges::all_of(guarded, [](guard kind) { return kind == guard::none; })) return;
  const sure_reads sure = find_sure_reads(text, guarded);
  for (use& use : marked.uses) {
    const variable& constant = variables[use.variable];
    if (!constant.in_bank() || constant.offset + constant.size > bank_capacity) continue;
    // A read through an address that was taken is not seen here.
    use.all_guarded =
        use.indexed ? !sure.indexed && use.read > certainty::possible : !use.fixed.empty();
    for (const auto [offset, size] : use.fixed) {
      for (std::uint64_t at = offset; at < std::min(offset + size, constant.size); ++at) {
        if (sure.bytes[constant.offset + at]) {
          use.all_guarded = false;
        } else if (!use.guarded.empty() &&
                   use.guarded.back().offset + use.guarded.back().size == at) {
          ++use.guarded.back().size;
        } else {
          use.guarded.push_back({at, 1});
        }
      }
    }
  }
}

}  // namespace cbank::binary::sass
