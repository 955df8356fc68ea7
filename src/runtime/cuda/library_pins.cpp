#include "runtime/cuda/library_pins.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

namespace cbank::runtime::cuda {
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

library_pins::library_pins(std::vector<const void*> addresses) {
  search wanted{std::move(addresses), {}};
  std::ranges::sort(wanted.sorted);
  // Not dladdr: another thread's dlclose could free the path that it returns.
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
  handles_.reserve(wanted.paths.size());
  for (const std::string& path : wanted.paths) {
    if (void* const handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
      handles_.push_back(handle);
    }
  }
}

library_pins::~library_pins() {
  for (void* const handle : handles_) dlclose(handle);
}

}  // namespace cbank::runtime::cuda
