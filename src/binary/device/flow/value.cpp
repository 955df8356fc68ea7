#include "binary/device/flow/value.hpp"

#include <bit>

namespace cbank::binary {
namespace {

constexpr std::uint32_t every_bit = ~0U;

std::int32_t common_origin(const value& a, const value& b) {
  if (a.origin == value::nowhere) return b.origin;
  return b.origin == value::nowhere || b.origin == a.origin ? a.origin : value::several;
}

/// An unknown value. It remembers its operands' origins, so that no address is lost in silence.
value derived(const value& a, const value& b, std::uint32_t lanes) {
  const std::int32_t origin = common_origin(a, b);
  return {.origin = origin, .lanes = lanes, .doubtful = origin != value::nowhere};
}

value number(std::uint32_t known) { return {.number = known, .exact = true}; }

/// Carries are ignored: `(blockIdx.x * blockDim.x + threadIdx.x) / 32` is the same across a warp
/// for any usual block size.
value add(const value& a, const value& b) {
  return {.origin = common_origin(a, b),
          .number = a.number + b.number,
          .lanes = a.lanes | b.lanes,
          .exact = a.exact && b.exact,
          .doubtful = a.doubtful || b.doubtful};
}

value subtract(const value& a, const value& b) {
  // Two varying values may cancel, as in `threadIdx.x - lane`.
  const std::uint32_t lanes = a.lanes == b.lanes && a.lanes != every_bit ? 0 : a.lanes | b.lanes;
  if (b.origin != value::nowhere) return derived(a, b, lanes);
  value result = add(a, b.exact ? number(0 - b.number) : value{});
  result.lanes = lanes;
  return result;
}

/// The fixed part is dropped when an index is scaled: it belongs to the index, not to the base.
value multiply(const value& a, const value& b) {
  if (a.is_number() && b.is_number()) return number(a.number * b.number);
  if (a.is_number()) return multiply(b, a);
  if (!b.is_number()) return derived(a, b, (a.lanes | b.lanes) == 0 ? 0 : every_bit);
  if (b.number <= 1) return b.number == 0 ? b : a;
  std::uint32_t lanes = 0;
  for (std::uint32_t rest = b.number; rest != 0; rest &= rest - 1) {
    lanes |= a.lanes << std::countr_zero(rest);
  }
  return derived(a, b, lanes);
}

value shift(operation direction, const value& a, const value& b) {
  if (!b.is_number()) return derived(a, b, a.lanes == every_bit || b.lanes != 0 ? every_bit : 0);
  if (b.number >= 32) return {};
  if (direction == operation::shift_left) return multiply(a, number(1U << b.number));
  return derived(a, b, a.lanes >> b.number);
}

value mask(const value& a, const value& b) {
  if (a.is_number() && b.is_number()) return number(a.number & b.number);
  const auto kept = [](const value& other) { return other.is_number() ? other.number : every_bit; };
  return derived(a, b, (a.lanes & kept(b)) | (b.lanes & kept(a)));
}

}  // namespace

value join(const value& first, const value& second) {
  if (first.unset || second.unset) return first.unset ? second : first;
  // The first fixed part stands, so a pointer that a loop advances keeps the table it started in.
  return {.origin = common_origin(first, second),
          .number = first.number,
          .lanes = first.lanes | second.lanes,
          .exact = first.exact && second.exact && first.number == second.number &&
                   first.origin == second.origin,
          .doubtful = first.doubtful || second.doubtful || first.origin != second.origin};
}

value evaluate(operation action, const value& a, const value& b) {
  if (action == operation::select) return join(a, b);
  if (a.unset || b.unset) return {.unset = true};
  const std::uint32_t spread = (a.lanes | b.lanes) == 0 ? 0 : every_bit;
  switch (action) {
    case operation::copy: return a;
    case operation::add: return add(a, b);
    case operation::subtract: return subtract(a, b);
    case operation::multiply: return multiply(a, b);
    case operation::shift_left:
    case operation::shift_right: return shift(action, a, b);
    case operation::mask: return mask(a, b);
    case operation::merge: {
      // Compilers add an aligned base to an index with `or`.
      value result = derived(a, b, a.lanes | b.lanes);
      result.number = a.number + b.number;
      return result;
    }
    case operation::mix: return derived(a, b, spread);
    case operation::blur: return derived(a, b, 0);
    // Lanes that load from different places are taken to get different data.
    default: return {.lanes = spread};
  }
}

}  // namespace cbank::binary
