#pragma once

#include <optional>
#include <vector>

#include "binary/containers/elf_file.hpp"

namespace cbank::binary {

struct host_function {
  std::uint64_t address = 0;
  byte_view code = {};
};

/// An x86-64 executable, library or object as it would lie in memory. An object is linked on its
/// own, at made-up addresses.
class host_image {
 public:
  struct region {
    std::uint64_t address;
    byte_view bytes;
    bool code;
    bool may_hold_pointers;  ///< Pointers that no relocation marks.
  };
  struct pointer {
    std::uint64_t place;
    std::uint64_t target;
    auto operator<=>(const pointer&) const = default;
  };

  explicit host_image(const elf_file& elf);

  std::uint64_t address_of(const elf_section& section) const;
  std::uint64_t address_of(const elf_symbol& symbol) const;

  const std::vector<region>& regions() const { return regions_; }
  const std::vector<pointer>& relocated_pointers() const { return pointers_; }
  const std::vector<elf_symbol>& symbols() const { return symbols_; }

  /// The functions that run before `main`.
  const std::vector<std::uint64_t>& constructors() const { return constructors_; }

  /// Whether code can hold an address as a plain 32-bit number.
  bool has_absolute_addresses() const { return absolute_; }

  /// From `address` to the end of its section; empty if the file has no bytes there.
  byte_view bytes_at(std::uint64_t address) const;
  bool is_code(std::uint64_t address) const;
  std::optional<std::uint64_t> pointer_at(std::uint64_t address) const;

  /// The addresses that another file, or the loader, can use. Sorted.
  const std::vector<std::uint64_t>& exported() const { return exported_; }

  /// The function around a code address. One without unwind data counts as part of the previous.
  host_function function_at(std::uint64_t address) const;
  bool starts_function(std::uint64_t address) const;

  /// Demangled; empty in a stripped file.
  std::string function_name(std::uint64_t address) const;

 private:
  void place_sections();
  void link_object();
  void patch(std::span<std::uint8_t> code, std::uint64_t base, const elf_relocation& entry,
             std::uint64_t target);
  void read_dynamic_linking();
  void read_unwind_table();
  const region* region_at(std::uint64_t address) const;

  const elf_file& elf_;
  bool is_object_;
  bool absolute_;
  std::vector<elf_symbol> symbols_;
  std::vector<std::uint64_t> section_addresses_;
  std::vector<std::vector<std::uint8_t>> patched_code_;
  std::vector<std::uint64_t> constructors_;
  // All sorted by address.
  std::vector<region> regions_;
  std::vector<pointer> pointers_;
  std::vector<std::uint64_t> exported_;
  std::vector<std::uint64_t> function_starts_;
  std::vector<std::pair<std::uint64_t, std::string_view>> function_names_;
};

}  // namespace cbank::binary
