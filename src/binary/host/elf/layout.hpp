// Lays out an ELF executable, library or object as a host image. An object is linked on its own, at
// made-up addresses.
#pragma once

#include "binary/containers/elf_file.hpp"
#include "binary/host/registrations.hpp"

namespace cbank::binary {

struct elf_machine;

/// Null for a processor whose code cbank cannot read.
const elf_machine* machine_of(const elf_file& elf);

class elf_layout {
 public:
  elf_layout(const elf_file& elf, const elf_machine& machine);

  const host_image& image() const { return image_; }
  const std::vector<elf_symbol>& symbols() const { return symbols_; }

  std::uint64_t address_of(const elf_section& section) const;
  std::uint64_t address_of(const elf_symbol& symbol) const;

  wrapper_map wrappers() const;

 private:
  host_layout lay_out();
  void place_sections(host_layout& out);
  void link_object(host_layout& out) const;
  void read_dynamic_linking(host_layout& out) const;
  void read_unwind_table(host_layout& out) const;
  void read_constructors(host_layout& out) const;

  const elf_file& elf_;
  const elf_machine& machine_;
  bool is_object_;
  std::vector<elf_symbol> symbols_;
  std::vector<std::uint64_t> section_addresses_;
  host_image image_;
};

}  // namespace cbank::binary
