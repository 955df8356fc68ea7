// Most code reads constants only at fixed places, which one pass over the instructions finds. Only
// a section that computes an address pays for the data-flow analysis.
#include "binary/device/sass/reader.hpp"

#include <algorithm>

#include "binary/device/flow/follow.hpp"
#include "binary/device/sass/lowering.hpp"

namespace cbank::binary::sass {
namespace {

void read_patched(const reference& place, std::uint8_t size, const use_recorder& recorder,
                  use_set& into) {
  const std::uint64_t extent = recorder.at(place.variable).size;
  use read{.variable = place.variable, .read = certainty::definite};
  if (place.offset < extent) {
    read.fixed = {{place.offset, std::min<std::uint64_t>(size, extent - place.offset)}};
  }
  into.add(read);
}

}  // namespace

void find_uses(const section& text, const use_recorder& recorder, use_set& into) {
  bool computes = false;
  for (const auto& [offset, place] : text.patches) {
    const auto source = instruction_at(text.code, offset / instruction_size).constant_operand();
    if (source && !source->index) {
      read_patched(place, source->size, recorder, into);
    } else {
      // Whatever the analysis makes of this address, the code does name the variable.
      if (recorder.at(place.variable).space == memory_space::constant) {
        recorder.lose(into, place.variable);
      }
      computes = true;
    }
  }
  const std::uint32_t slot = bank_address_slot(text.architecture);
  bool takes_bank_address = false;
  for (std::size_t i = 0; i < text.code.size() / instruction_size; ++i) {
    const auto source = instruction_at(text.code, i).constant_operand();
    if (!source) continue;
    if (source->bank == user_bank && source->index) {
      computes = true;
    } else if (source->bank == user_bank && !text.patches.contains(i * instruction_size)) {
      recorder.read_bank(into, source->offset, source->size);
    } else if (source->bank == driver_bank) {
      takes_bank_address |= source->offset == slot && !source->index;
    } else if (source->bank == address_bank) {
      computes |=
          source->index ? !text.addresses->empty() : text.addresses->contains(source->offset);
    }
  }
  if (computes || takes_bank_address) follow(lowering(text).run(), recorder, into);
}

}  // namespace cbank::binary::sass
