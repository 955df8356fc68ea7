#include "runtime/model/stand_ins.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

namespace cbank::runtime {
namespace {

auto declared_in(const record& constant) {
  return constant.variables |
         std::views::filter([](const variable* copy) { return copy->declared != nullptr; });
}

std::byte* bytes_of(const variable& declared) {
  return static_cast<std::byte*>(const_cast<void*>(declared.stand_in));
}

}  // namespace

const variable* first_declared(const record& constant) {
  auto all = declared_in(constant);
  return all.empty() ? nullptr : all.front();
}

// Comparing first leaves the pages of a large zero stand-in untouched.
void fill_stand_in(const variable& declared, const void* value) {
  if (std::memcmp(bytes_of(declared), value, declared.size) == 0) return;
  std::memcpy(bytes_of(declared), value, declared.size);
}

void share_host_value(const record& constant, const variable& arrival) {
  const void* const initial = arrival.declared->initial;
  if (constant.declarations != 0 && (constant.host_written || initial == nullptr)) {
    fill_stand_in(arrival, host_value_of(constant));
  } else if (initial != nullptr) {
    fill_stand_in(arrival, initial);
    // Files that only declare the constant may have arrived before its definition.
    for (const variable* earlier : declared_in(constant)) {
      if (earlier->declared->initial != nullptr) break;
      fill_stand_in(*earlier, initial);
    }
  }
}

const std::byte* host_value_of(const record& constant) {
  const variable* const first = first_declared(constant);
  return first != nullptr ? bytes_of(*first) : constant.own_bytes.data();
}

void write_host_value(record& constant, std::size_t offset, std::span<const std::byte> bytes) {
  if (!constant.host_written) constant.first_value = initialiser_of(constant);
  constant.host_written = true;
  if (!constant.own_bytes.empty())
    std::memcpy(constant.own_bytes.data() + offset, bytes.data(), bytes.size());
  const void* source = bytes.data();
  for (const variable* declared : declared_in(constant)) {
    // The source may lie in a stand-in, so the rest are filled from the first.
    source = std::memmove(bytes_of(*declared) + offset, source, bytes.size());
  }
}

// A ported program may keep a host value in the variable itself, as plain CUDA lets it.
void follow_device_value(record& constant, std::size_t offset, std::span<const std::byte> bytes) {
  for (const variable* copy : declared_in(constant)) {
    if ((copy->declared->flags & cbank_is_shared) == 0) continue;
    constant.followed.resize(constant.size);
    const std::byte* const held = bytes_of(*copy) + offset;
    if (std::memcmp(held, &constant.followed[offset], bytes.size()) != 0 &&
        std::memcmp(held, bytes.data(), bytes.size()) != 0) {
      constant.has_own_host_value = true;
      return;
    }
  }
  if (!constant.followed.empty()) std::ranges::copy(bytes, constant.followed.data() + offset);
  write_host_value(constant, offset, bytes);
}

std::vector<std::byte> initialiser_of(const record& constant) {
  if (constant.host_written || constant.made_by == origin::call) return constant.first_value;
  for (const variable* copy : declared_in(constant)) {
    const auto* const initial = static_cast<const std::byte*>(copy->declared->initial);
    if (initial != nullptr) return {initial, initial + constant.size};
  }
  return {};
}

}  // namespace cbank::runtime
