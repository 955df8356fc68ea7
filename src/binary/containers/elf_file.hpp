// The sections, symbols and relocations of an ELF file, through libelf.
#pragma once

#include <gelf.h>

#include <functional>
#include <memory>
#include <vector>

#include "binary/bytes.hpp"

namespace cbank::binary {

struct elf_section {
  std::string_view name;
  GElf_Shdr header;
  byte_view bytes;  ///< Empty for a section that takes no room in the file.
};

struct elf_symbol {
  std::string_view name;
  std::uint64_t value;
  std::uint64_t size;
  std::uint32_t section;  ///< 0 unless it is defined in a section.
  std::uint8_t type;
  std::uint8_t binding;
  std::uint8_t other;
};

struct elf_relocation {
  std::uint64_t offset;
  std::uint32_t type;
  std::uint32_t symbol;
  std::int64_t addend;
};

/// An ELF file in memory, host or device. Views stay valid while this object and its bytes do.
class elf_file {
 public:
  explicit elf_file(byte_view bytes);

  const GElf_Ehdr& header() const { return header_; }
  const std::vector<elf_section>& sections() const { return sections_; }
  const elf_section* find(std::string_view name) const;

  /// The table of type `SHT_SYMTAB` or `SHT_DYNSYM`; empty if there is none.
  std::vector<elf_symbol> symbols(std::uint32_t table_type) const;

  /// Visits the entries of `section`, if it is a relocation table.
  void for_each_relocation(const elf_section& section,
                           const std::function<void(const elf_relocation&)>& visit) const;

  /// The strings of one dynamic tag, such as `DT_NEEDED`.
  std::vector<std::string> dynamic_strings(std::int64_t tag) const;

 private:
  Elf_Data* data_of(const elf_section& section) const;
  std::string_view string_at(std::size_t table, std::uint64_t offset) const;

  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  GElf_Ehdr header_{};
  std::vector<elf_section> sections_;
};

inline bool is_elf(byte_view bytes) { return as_text(bytes).starts_with(ELFMAG); }

}  // namespace cbank::binary
