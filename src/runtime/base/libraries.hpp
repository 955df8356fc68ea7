#pragma once

// What the loader knows about an address.

#include <link.h>

#include <span>
#include <string>
#include <vector>

namespace cbank::runtime {

/// The program or one shared library.
struct loaded_binary {
  bool holds(const void* address) const noexcept;

  const char* path;  ///< Empty for the program.
  std::uintptr_t base;
  std::span<const ElfW(Phdr)> segments;
};

/// `visit` runs under a lock of the loader's, which keeps each binary loaded.
template <class Visit>
void for_each_binary(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* found, std::size_t, void* call) {
        (*static_cast<Visit*>(call))(loaded_binary{
            found->dlpi_name, found->dlpi_addr, {found->dlpi_phdr, found->dlpi_phnum}});
        return 0;
      },
      &visit);
}

/// Their paths; the program itself is left out. Unlike dladdr, this does not wait for a dlopen's
/// constructors, and another thread's dlclose cannot free what it returns.
std::vector<std::string> libraries_holding(std::vector<const void*> addresses);

/// Whether the address is in memory that the loader has made read-only, as a `const` object's is.
bool is_read_only(const void* address);

}  // namespace cbank::runtime
