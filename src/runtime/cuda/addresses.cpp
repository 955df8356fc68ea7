#include "runtime/cuda/addresses.hpp"

#include <array>

namespace cbank::runtime::cuda {

memory_kind kind_of(std::uintptr_t address) {
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  unsigned type = 0;
  unsigned managed = 0;
  std::array<void*, 2> answers{&type, &managed};
  driver().pointer_attributes(2U, attributes.data(), answers.data(), address);
  if (type == 0) return memory_kind::pageable;
  return type == CU_MEMORYTYPE_HOST && managed == 0 ? memory_kind::pinned : memory_kind::device;
}

void note_device_block(block_list& list, const pointer& found, const context& current) {
  const block* const home = note_block(list, found.target);
  if (home != nullptr && home->place != current.id) {
    fail(errc::bad_pointer, found.member,
         " points into a deep copy that was made for another device or context");
  }
}

block_list blocks_behind(const cbank_objects& value, const context& current) {
  block_list blocks;
  if (value.type.visit == nullptr) return blocks;
  kind_cache kind;
  for_each_pointer(value, "", [&](const pointer& found) {
    if (kind(found.target) == memory_kind::pageable) {
      fail(errc::bad_pointer, found.member,
           " holds a host address, which a kernel cannot follow. Set the result of "
           "cbank::deep_copy instead");
    }
    note_device_block(blocks, found, current);
  });
  return blocks;
}

void wait_for_uploads(const block_list& blocks, const queue& reader) {
  for (const auto& one : blocks) {
    CUevent uploaded = static_cast<const device_block&>(*one).uploaded.get();
    if (reader.capturing) {
      // A graph cannot depend on work from outside it.
      const relaxed_capture relaxed;
      driver().wait_for_event(uploaded);
    } else {
      driver().stream_wait(reader.stream, uploaded, 0U);
    }
  }
}

}  // namespace cbank::runtime::cuda
