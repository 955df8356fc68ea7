#include "runtime/base/libraries.hpp"

#include <link.h>

#include <algorithm>
#include <cstdint>
#include <span>

namespace cbank::runtime {
namespace {

struct search {
  std::vector<const void*> sorted;
  std::vector<std::string> paths;
};

bool holds_any(const dl_phdr_info& object, const std::vector<const void*>& sorted) {
  return std::ranges::any_of(std::span(object.dlpi_phdr, object.dlpi_phnum), [&](const auto& part) {
    const std::uintptr_t begin = object.dlpi_addr + part.p_vaddr;
    const auto next = std::ranges::lower_bound(sorted, reinterpret_cast<const void*>(begin));
    return part.p_type == PT_LOAD && next != sorted.end() &&
           reinterpret_cast<std::uintptr_t>(*next) < begin + part.p_memsz;
  });
}

}  // namespace

std::vector<std::string> libraries_holding(std::vector<const void*> addresses) {
  search wanted{std::move(addresses), {}};
  std::ranges::sort(wanted.sorted);
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* state) {
        auto& self = *static_cast<search*>(state);
        const bool is_program = *object->dlpi_name == '\0';
        if (!is_program && holds_any(*object, self.sorted)) {
          self.paths.emplace_back(object->dlpi_name);
        }
        return 0;
      },
      &wanted);
  return std::move(wanted.paths);
}

bool is_read_only(const void* address) {
  const auto holds = [](dl_phdr_info* object, std::size_t, void* wanted) -> int {
    return std::ranges::any_of(
        std::span(object->dlpi_phdr, object->dlpi_phnum), [&](const auto& part) {
          const bool is_protected =
              part.p_type == PT_GNU_RELRO || (part.p_type == PT_LOAD && (part.p_flags & PF_W) == 0);
          const std::uintptr_t begin = object->dlpi_addr + part.p_vaddr;
          return is_protected && reinterpret_cast<std::uintptr_t>(wanted) - begin < part.p_memsz;
        });
  };
  return dl_iterate_phdr(holds, const_cast<void*>(address)) != 0;
}

}  // namespace cbank::runtime
