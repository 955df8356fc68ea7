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
  if (!constant.own_bytes.empty())
    std::memcpy(constant.own_bytes.data() + offset, bytes.data(), bytes.size());
  const void* source = bytes.data();
  for (const variable* declared : declared_in(constant)) {
    // The source may lie in a stand-in, so the rest are filled from the first.
    source = std::memmove(bytes_of(*declared) + offset, source, bytes.size());
  }
}

std::vector<std::byte> initialiser_of(const record& constant) {
  if (!constant.own_bytes.empty()) {
    return {constant.own_bytes.begin() + static_cast<std::ptrdiff_t>(constant.size),
            constant.own_bytes.end()};
  }
  for (const variable* copy : declared_in(constant)) {
    const auto* const initial = static_cast<const std::byte*>(copy->declared->initial);
    // In a C++ file, the host value has replaced the initialiser once it is set.
    const bool is_lost = constant.host_written && initial == copy->stand_in;
    if (initial != nullptr && !is_lost) return {initial, initial + constant.size};
  }
  return {};
}

}  // namespace cbank::runtime
