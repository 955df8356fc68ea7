#include "runtime/base/libraries.hpp"

#include <algorithm>
#include <cstdint>

namespace cbank::runtime {

bool loaded_binary::holds(const void* address) const noexcept {
  return std::ranges::any_of(segments, [&](const ElfW(Phdr) & segment) {
    return segment.p_type == PT_LOAD &&
           reinterpret_cast<std::uintptr_t>(address) - base - segment.p_vaddr < segment.p_memsz;
  });
}

std::vector<std::string> libraries_holding(std::vector<const void*> addresses) {
  std::ranges::sort(addresses);
  std::vector<std::string> paths;
  for_each_binary([&](const loaded_binary& binary) {
    const auto holds_any = [&](const ElfW(Phdr) & segment) {
      const std::uintptr_t begin = binary.base + segment.p_vaddr;
      const auto nearest =
          std::ranges::lower_bound(addresses, reinterpret_cast<const void*>(begin));
      return segment.p_type == PT_LOAD && nearest != addresses.end() &&
             reinterpret_cast<std::uintptr_t>(*nearest) < begin + segment.p_memsz;
    };
    if (*binary.path != '\0' && std::ranges::any_of(binary.segments, holds_any))
      paths.emplace_back(binary.path);
  });
  return paths;
}

bool is_read_only(const void* address) {
  bool found = false;
  for_each_binary([&](const loaded_binary& binary) {
    for (const ElfW(Phdr) & segment : binary.segments) {
      const bool is_protected = segment.p_type == PT_GNU_RELRO ||
                                (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0);
      const std::uintptr_t begin = binary.base + segment.p_vaddr;
      found = found ||
              (is_protected && reinterpret_cast<std::uintptr_t>(address) - begin < segment.p_memsz);
    }
  });
  return found;
}

}  // namespace cbank::runtime
