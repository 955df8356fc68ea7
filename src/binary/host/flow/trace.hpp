// What one host function does with addresses: its calls, loads and stores, and the paths between.
#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace cbank::binary::host {

/// The arguments that are followed: those in registers, and the first few on the stack.
inline constexpr std::size_t argument_count = 12;

/// What a value depends on: a bit for each parameter, with what it points to, and these.
using input_set = std::uint16_t;
inline constexpr input_set vector_inputs = 1U << argument_count;
inline constexpr input_set parameter_inputs = (vector_inputs << 1) - 1;
inline constexpr input_set other_inputs = vector_inputs << 1;
inline constexpr input_set status_inputs = other_inputs << 1;   ///< What a call of CUDA returned.
inline constexpr input_set static_inputs = status_inputs << 1;  ///< A writable static variable.

/// How much of an object is looked at where its size is not known.
inline constexpr std::uint64_t typical_object_bytes = 32;

/// In rising order of interest: where paths meet, the form that comes later here is kept.
enum class form : std::uint8_t {
  unknown,
  number,
  /// It comes from the static variable at `number` alone, or from a stream's place in the frame. It
  /// is not `exact` if a loop walks over an array there.
  content,
  allocation,  ///< It leads into what the function has got from the heap.
  parameter,   ///< That parameter, plus `number`.
  stack,       ///< The stack pointer at the function's entry, plus `number`.
  address,
  device,  ///< As `address`, but it leads to the device's copy of the stand-in there.
};

struct value {
  std::uint64_t number = 0;
  form kind = form::unknown;
  std::uint8_t parameter = 0;
  bool exact = true;  ///< Else something unknown has been added.
  bool sure = true;   ///< Else it is something else on some path.
  input_set inputs = 0;
  std::uint16_t others = 0;  ///< What else it may be: an index into `trace::choices`.

  bool may_point() const { return kind >= form::allocation; }
  bool is(form wanted) const { return kind == wanted && exact && sure; }
  auto operator<=>(const value&) const = default;
};

/// Bytes of the stack that hold something of interest.
struct slot {
  std::int64_t offset = 0;
  std::uint32_t size = 0;
  value held = {};
  /// A C++ function may have made an object here, whose other members have no slots.
  bool begins_object = false;

  bool overlaps(std::int64_t begin, std::uint64_t bytes) const {
    return offset < begin ? offset + size > begin
                          : static_cast<std::uint64_t>(offset - begin) < bytes;
  }
  bool operator==(const slot&) const = default;
};

inline std::uint64_t hash_with(std::uint64_t hash, std::uint64_t more) {
  return (std::rotl(hash, 5) ^ more) * 0x9e3779b97f4a7c15;
}

/// A call or a tail call.
struct call {
  std::uint64_t site = 0;
  std::uint64_t target = 0;  ///< Past any PLT entry; 0 for a call through an unknown pointer.
  std::array<value, argument_count> arguments = {};
  input_set vectors = 0;       ///< What the vector registers depend on.
  std::uint64_t literals = 0;  ///< A hash of the numbers in them.
  bool set_aside = false;      ///< Only an exception leads here, or it jumps to a `.cold` part.
  bool is_jump = false;        ///< It does not come back here.
  /// For what looks like a virtual call, the function's offset in its table.
  std::optional<std::uint64_t> table_offset = {};
  std::vector<slot> frame = {};            ///< Sorted. Empty unless an argument points into it.
  std::vector<std::uint64_t> loaded = {};  ///< The addresses produced since the previous call.

  /// What an argument, and the first `bytes` that it points to, depend on.
  input_set inputs_of(std::size_t argument, std::uint64_t bytes) const;
  /// A hash of the part of those that is fixed.
  std::uint64_t literals_of(std::size_t argument, std::uint64_t bytes) const;
  /// The word that `pointer`, plus `offset`, points to in the frame.
  value word_at(const value& pointer, std::uint64_t offset = 0) const;
};

struct event {
  enum class kind : std::uint8_t {
    read,
    write,
    escape,  ///< The address goes where it cannot be followed.
    result,
  };
  kind what = kind::escape;
  std::uint64_t site = 0;
  value address = {};
  input_set stored = 0;  ///< For a write, what the new value depends on.
};

struct block {
  std::uint64_t begin = 0;
  std::vector<std::uint32_t> next = {};
  value condition = {};  ///< What decides its branch.
  bool spins = false;    ///< It goes round until another thread has changed what it loads.
};

struct trace {
  std::vector<block> blocks;  ///< All three by address.
  std::vector<call> calls;
  std::vector<event> events;
  /// Sorted: every address that it takes, other than as a base to add to.
  std::vector<std::uint64_t> produced;
  /// What lay in the frame when it was read at an unknown offset, or its address was stored.
  std::set<value> exposed;
  std::vector<std::vector<value>> choices{{}};
  bool complete = true;  ///< False if some instructions were not understood.

  /// Calls `visit` with each thing that a value may point to.
  template <class Visit>
  void for_each_choice(const value& pointer, Visit visit) const {
    if (pointer.may_point()) visit(pointer);
    for (const value& other : choices[pointer.others]) visit(other);
  }

  std::uint32_t block_at(std::uint64_t site) const;
  /// Null if there is none.
  const call* call_at(std::uint64_t site) const;
};

/// The sites that can run after one, in the same call of a function.
class sites_after {
 public:
  /// Paths end at `avoided`.
  sites_after(const trace& code, std::uint64_t from, std::uint64_t avoided = 0);
  /// From the start of a block.
  static sites_after entering(const trace& code, std::uint32_t block, std::uint64_t avoided = 0) {
    return {code, code.blocks[block].begin, avoided, true};
  }

  bool contains(std::uint64_t site) const;

 private:
  sites_after(const trace& code, std::uint64_t from, std::uint64_t avoided, bool inclusive);

  const trace& code_;
  std::uint64_t first_;
  std::uint32_t home_;
  std::uint64_t avoided_;
  std::vector<bool> entered_;
};

/// Whether `to` can run after `from`, and none of `barriers` can run in between.
bool follows_directly(const trace& code, std::uint64_t from, std::uint64_t to,
                      std::span<const std::uint64_t> barriers);

}  // namespace cbank::binary::host
