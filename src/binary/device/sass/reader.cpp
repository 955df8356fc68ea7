// Most code reads constants only at fixed places, which one pass over the instructions finds. Only
// a section that computes an address, or calls one that does, pays for the data-flow analysis.
#include "binary/device/sass/reader.hpp"

#include <algorithm>

#include "binary/device/flow/follow.hpp"
#include "binary/device/sass/lowering.hpp"

namespace cbank::binary::sass {
namespace {

/// What the pass over one section leaves to the analysis.
struct remainder {
  bool needs_following = false;
  /// Fixed reads that look wrong. The analysis judges them, as it knows which are guarded.
  std::vector<std::size_t> suspects;
};

bool looks_wrong(const variable& constant, std::uint64_t offset, std::uint8_t size) {
  return offset + size > constant.size || (constant.offset + offset) % alignment_of_load(size) != 0;
}

void scan_patches(const section& text, std::uint32_t function, const use_recorder& recorder,
                  use_set& into, remainder& left) {
  for (const auto& [offset, place] : text.patches) {
    const std::size_t index = offset / instruction_size;
    const code_site site{function, static_cast<std::uint32_t>(index)};
    const variable& target = recorder.at(place.variable);
    const auto source = instruction_at(text.code, index).constant_operand();
    if (source && !source->index) {
      recorder.read_fixed(into, place.variable, place.offset, source->size, site);
      if (looks_wrong(target, place.offset, source->size)) left.suspects.push_back(index);
    } else {
      // Whatever the analysis makes of this address, the code does name the variable.
      if (target.space == memory_space::constant) recorder.lose(into, place.variable, site);
      left.needs_following = true;
    }
  }
}

remainder scan(const section& text, std::uint32_t function, const use_recorder& recorder,
               use_set& into) {
  remainder left;
  scan_patches(text, function, recorder, into, left);
  const std::uint32_t slot = bank_address_slot(text.architecture);
  for (std::size_t i = 0; i < text.code.size() / instruction_size; ++i) {
    const auto source = instruction_at(text.code, i).constant_operand();
    if (!source) continue;
    if (source->bank == user_bank && source->index) {
      left.needs_following = true;
    } else if (source->bank == user_bank && !text.patches.contains(i * instruction_size)) {
      recorder.read_bank(into, source->offset, source->size,
                         {function, static_cast<std::uint32_t>(i)});
      if (const auto index = recorder.constant_before(source->offset)) {
        const variable& before = recorder.at(*index);
        const std::uint64_t within = source->offset - before.offset;
        if (within >= before.size || source->offset % alignment_of_load(source->size) != 0) {
          left.suspects.push_back(i);
        }
      }
    } else if (source->bank == driver_bank) {
      left.needs_following |= source->offset == slot && !source->index;
    } else if (source->bank == address_bank) {
      left.needs_following |=
          source->index ? !text.addresses->empty() : text.addresses->contains(source->offset);
    }
  }
  std::ranges::sort(left.suspects);
  left.needs_following |= !left.suspects.empty();
  return left;
}

/// A caller can give an index or an address to a callee that needs following.
void include_callers(std::span<const device_function> functions, std::span<remainder> left) {
  std::vector<std::vector<std::uint32_t>> callers(functions.size());
  std::vector<std::uint32_t> pending;
  for (std::uint32_t i = 0; i < functions.size(); ++i) {
    for (const std::uint32_t callee : functions[i].callees) callers[callee].push_back(i);
    if (left[i].needs_following) pending.push_back(i);
  }
  while (!pending.empty()) {
    const std::uint32_t callee = pending.back();
    pending.pop_back();
    for (const std::uint32_t caller : callers[callee]) {
      if (!left[caller].needs_following) pending.push_back(caller);
      left[caller].needs_following = true;
    }
  }
}

}  // namespace

void find_uses(std::span<const section> texts, const use_recorder& recorder,
               std::span<device_function> functions) {
  std::vector<remainder> left;
  left.reserve(texts.size());
  for (std::uint32_t i = 0; i < texts.size(); ++i) {
    left.push_back(scan(texts[i], i, recorder, functions[i].uses));
  }
  include_callers(functions, left);
  follower flow(
      texts.size(), [&](std::uint32_t i) { return lowering(texts[i], left[i].suspects).run(); },
      recorder);
  for (std::uint32_t i = 0; i < texts.size(); ++i) {
    if (left[i].needs_following) flow.follow(i, functions[i].uses);
  }
}

}  // namespace cbank::binary::sass
