#include "binary/device/flow/value.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace cbank::binary {
namespace {

constexpr std::uint32_t every_bit = ~0U;
constexpr std::size_t most_choices = 15;

value number(std::uint32_t known) { return {.number = known, .exact = true}; }

bool is_negative(std::uint32_t known) { return static_cast<std::int32_t>(known) < 0; }
bool is_variable(const value& held) { return held.origin >= 0; }
bool is_bank(const value& held) {
  return held.origin == value::bank || held.origin == value::minus_bank;
}

std::uint8_t zeros_in(std::uint32_t known) {
  return static_cast<std::uint8_t>(std::countr_zero(known));
}
std::uint8_t unknown_zeros(const value& held) { return held.exact ? 32 : held.zeros; }
std::uint8_t all_zeros(const value& held) {
  return held.origin == value::nowhere ? std::min(unknown_zeros(held), zeros_in(held.number)) : 0;
}

std::uint64_t spread(const value& a, const value& b) {
  return (a.lanes | b.lanes) == 0 ? 0 : every_bit;
}

}  // namespace

bool arithmetic::offer(value& into, choice_set more) {
  const choice_set& before = sets_[into.choices];
  more.insert(more.end(), before.begin(), before.end());
  std::erase(more, is_variable(into) ? static_cast<std::uint32_t>(into.origin) : 0);
  std::ranges::sort(more);
  more.erase(std::unique(more.begin(), more.end()), more.end());
  if (more.size() > most_choices) return false;
  auto found = known_sets_.find(more);
  if (found == known_sets_.end()) {
    if (sets_.size() > std::numeric_limits<std::uint16_t>::max()) return false;
    found = known_sets_.emplace(more, static_cast<std::uint16_t>(sets_.size())).first;
    sets_.push_back(std::move(more));
  }
  into.choices = found->second;
  return true;
}

value arithmetic::common_origin(const value& a, const value& b) {
  const auto origin_of = [](const value& held) {
    return value{.origin = held.origin,
                 .choices = is_variable(held) ? held.choices : std::uint16_t{}};
  };
  if (a.origin == value::nowhere) return origin_of(b);
  value result = origin_of(a);
  if (b.origin == value::nowhere || result == origin_of(b)) return result;
  if (is_variable(a) && is_variable(b)) {
    choice_set more = sets_[b.choices];
    more.push_back(static_cast<std::uint32_t>(b.origin));
    if (offer(result, std::move(more))) return result;
  }
  return {.origin = value::several};
}

/// An unknown value. It remembers its operands' origins, so that no address is lost in silence.
value arithmetic::derived(const value& a, const value& b, std::uint64_t lanes) {
  value result = common_origin(a, b);
  result.lanes = lanes;
  result.doubtful = result.origin != value::nowhere;
  return result;
}

/// Carries are ignored: `(blockIdx.x * blockDim.x + threadIdx.x) / 32` is the same across a warp
/// for any usual block size.
value arithmetic::add(const value& a, const value& b) {
  if (is_variable(b) && !is_variable(a)) return add(b, a);
  // The bank's address only converts between a constant's offset and its generic address.
  const bool converts = is_variable(a) && is_bank(b);
  const bool cancels = is_bank(a) && is_bank(b) && a.origin != b.origin;
  value sum = cancels ? value{} : common_origin(a, converts ? value{} : b);
  if (sum.origin < 0 && sum.origin != value::several) sum.choices = std::max(a.choices, b.choices);
  sum.number = a.number + b.number;
  sum.lanes = a.lanes | b.lanes;
  sum.exact = a.exact && b.exact;
  if (!sum.exact) sum.zeros = std::min(unknown_zeros(a), unknown_zeros(b));
  const bool two_origins = a.origin != value::nowhere && b.origin != value::nowhere;
  sum.doubtful = a.doubtful || b.doubtful || (two_origins && !converts && !cancels);
  sum.partial = a.partial || b.partial;
  sum.falls = a.falls || b.falls;
  return sum;
}

value arithmetic::subtract(const value& a, const value& b) {
  // Two varying values may cancel, as in `threadIdx.x - lane`.
  const std::uint64_t lanes = a.lanes == b.lanes && a.lanes != every_bit ? 0 : a.lanes | b.lanes;
  value negated = b.exact ? number(0 - b.number) : value{.zeros = all_zeros(b), .falls = true};
  if (b.origin == value::bank && b.exact) {
    negated.origin = value::minus_bank;
  } else if (b.origin != value::nowhere) {
    const bool distance = a.origin == b.origin && a.origin != value::several && a.choices == 0 &&
                          b.choices == 0 && !b.doubtful && !b.partial;
    return distance ? value{.lanes = lanes} : derived(a, b, lanes);
  }
  value result = add(a, negated);
  result.lanes = lanes;
  return result;
}

/// The fixed part is dropped when an index is scaled: it belongs to the index, not to the base.
value arithmetic::multiply(const value& a, const value& b, bool wide) {
  if (a.is_number() && b.is_number()) return number(a.number * b.number);
  if (a.is_number()) return multiply(b, a, wide);
  if (!b.is_number()) return derived(a, b, spread(a, b));
  if (b.number <= 1) return b.number == 0 ? b : a;
  std::uint64_t lanes = 0;
  for (std::uint32_t rest = b.number; rest != 0; rest &= rest - 1) {
    lanes |= (a.lanes & every_bit) << std::countr_zero(rest);
  }
  value product = derived(a, b, wide ? lanes : lanes & every_bit);
  product.zeros = static_cast<std::uint8_t>(std::min(all_zeros(a) + zeros_in(b.number), 32));
  product.falls = a.falls != is_negative(b.number);
  return product;
}

/// A division by a small number compiles to a wide product and a shift, whose result still differs
/// between lanes.
value arithmetic::shift(operation direction, const value& a, const value& b) {
  if (!b.is_number()) return derived(a, b, a.lanes == every_bit || b.lanes != 0 ? every_bit : 0);
  if (b.number >= 32) {
    const bool keeps = direction == operation::shift_right && b.number < 64;
    return {.lanes = keeps ? a.lanes >> b.number : 0};
  }
  if (direction == operation::shift_left) return multiply(a, number(1U << b.number), false);
  return derived(a, b, a.lanes >> b.number);
}

value arithmetic::mask(const value& a, const value& b) {
  if (a.is_number() && b.is_number()) return number(a.number & b.number);
  if (a.is_number()) return mask(b, a);
  if (!b.is_number()) return derived(a, b, a.lanes | b.lanes);
  value result = derived(a, b, a.lanes & b.number);
  result.zeros = std::max(all_zeros(a), zeros_in(b.number));
  return result;
}

value arithmetic::join(const value& first, const value& second, meeting cause) {
  if (first.unset || second.unset) return first.unset ? second : first;
  if (first == second) return first;
  value result = common_origin(first, second);
  // Keep the first fixed part, so a pointer that a loop advances keeps the table it started in.
  const bool gains_origin = first.origin == value::nowhere && second.origin != value::nowhere;
  result.number = gains_origin ? second.number : first.number;
  const std::uint32_t distance = second.number - first.number;
  result.lanes = first.lanes | second.lanes;
  result.exact = first.exact && second.exact && distance == 0 && first.origin == second.origin;
  if (!result.exact) {
    result.zeros = std::min({unknown_zeros(first), unknown_zeros(second), zeros_in(distance)});
  }
  result.doubtful = first.doubtful || second.doubtful;
  result.partial = first.partial || second.partial ||
                   (first.origin == value::nowhere) != (second.origin == value::nowhere);
  result.falls = first.falls || second.falls || (first.exact && is_negative(distance));
  if (result.origin >= 0 || result.origin != first.origin) return result;

  result.choices = first.choices;
  // A register that a branch leaves behind is often dead. So two values count as a choice of tables
  // only if both are whole addresses, or both are indices with the same scale.
  const bool alike = !first.exact && !second.exact && first.zeros == second.zeros &&
                     (first.zeros > 0 || (first.number != 0 && second.number != 0));
  const bool whole = (first.exact && (second.exact || second.choices != 0)) ||
                     (second.exact && first.choices != 0);
  const bool chosen =
      cause == meeting::selection || (cause == meeting::branches && (whole || alike));
  if (first.origin == second.origin && (distance == 0 ? second.choices != 0 : chosen)) {
    choice_set more{distance};
    for (const std::uint32_t other : sets_[second.choices]) more.push_back(distance + other);
    offer(result, std::move(more));
  }
  return result;
}

value arithmetic::evaluate(operation action, const value& a, const value& b) {
  if (action == operation::select) return join(a, b, meeting::selection);
  if (a.unset || b.unset) return {.unset = true};
  switch (action) {
    case operation::copy: return a;
    case operation::add: return add(a, b);
    case operation::subtract: return subtract(a, b);
    case operation::multiply: return multiply(a, b, false);
    case operation::multiply_wide: return multiply(a, b, true);
    case operation::divide: {
      // A quotient by anything but a small number is often the same across a warp.
      const bool known = b.is_number() && b.number != 0;
      return derived(a, b, known ? a.lanes >> std::bit_width(b.number - 1) : 0);
    }
    case operation::shift_left:
    case operation::shift_right: return shift(action, a, b);
    case operation::mask: return mask(a, b);
    case operation::merge: {
      // Compilers add an aligned base to an index with `or`.
      value result = derived(a, b, a.lanes | b.lanes);
      result.number = a.number + b.number;
      if (result.origin == value::nowhere) result.choices = std::max(a.choices, b.choices);
      return result;
    }
    case operation::mix: return derived(a, b, spread(a, b));
    case operation::clobber: return derived(a, b, 0);
    // Lanes that load from different places are taken to get different data.
    default: return {.lanes = spread(a, b)};
  }
}

}  // namespace cbank::binary
