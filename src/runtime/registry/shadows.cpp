#include "runtime/registry/shadows.hpp"

#include <cstring>

namespace cbank::runtime {

std::byte* shadow_of(const cbank_enrolment& enrolment) {
  return static_cast<std::byte*>(const_cast<void*>(enrolment.declared.object));
}

// Comparing first leaves the pages of a large zero shadow untouched.
void fill_shadow(const cbank_enrolment& enrolment, const void* value) {
  if (std::memcmp(shadow_of(enrolment), value, enrolment.declared.size) == 0) return;
  std::memcpy(shadow_of(enrolment), value, enrolment.declared.size);
}

void share_host_value(const record& constant, const cbank_enrolment& arrival) {
  const void* const initial = arrival.declared.initial;
  if (!constant.enrolments.empty() && (constant.host_written || initial == nullptr)) {
    fill_shadow(arrival, shadow_of(*constant.enrolments.front()));
  } else if (initial != nullptr) {
    fill_shadow(arrival, initial);
    // Files that only declare the constant may have arrived before its definition.
    for (const cbank_enrolment* earlier : constant.enrolments) {
      if (earlier->declared.initial != nullptr) break;
      fill_shadow(*earlier, initial);
    }
  }
}

void write_host_value(const record& constant, std::size_t offset,
                      std::span<const std::byte> bytes) {
  const std::byte* source = bytes.data();
  for (const cbank_enrolment* enrolment : constant.enrolments) {
    // The source may lie in a shadow, so the rest are filled from the first.
    source =
        static_cast<std::byte*>(std::memmove(shadow_of(*enrolment) + offset, source, bytes.size()));
  }
}

std::vector<std::byte> initialiser_of(const record& constant) {
  for (const cbank_enrolment* enrolment : constant.enrolments) {
    const auto* const initial = static_cast<const std::byte*>(enrolment->declared.initial);
    // In a C++ file, the host value has replaced the initialiser once it is set.
    const bool is_lost = constant.host_written && initial == shadow_of(*enrolment);
    if (initial != nullptr && !is_lost) return {initial, initial + constant.size};
  }
  return {};
}

}  // namespace cbank::runtime
