#include "binary/host/elf/layout.hpp"

#include <algorithm>

#include "binary/host/elf/machine.hpp"

namespace cbank::binary {
namespace {

/// Where an object's sections are put: within 32 bits, and above the numbers that code is full of.
constexpr std::uint64_t object_base = 0x41400000;

bool has_flag(const elf_section& section, std::uint64_t flag) {
  return (section.header.sh_flags & flag) != 0;
}

bool is_loaded(const elf_section& section) {
  return has_flag(section, SHF_ALLOC) && !has_flag(section, SHF_TLS);
}

std::uint64_t import_address(const host_layout& out, std::size_t symbol) {
  return round_up(out.end, 16) + 16 * (symbol + 1);
}

}  // namespace

const elf_machine* machine_of(const elf_file& elf) {
  if (elf.header().e_ident[EI_CLASS] != ELFCLASS64 ||
      elf.header().e_ident[EI_DATA] != ELFDATA2LSB) {
    return nullptr;
  }
  if (elf.header().e_machine == EM_AARCH64) return &aarch64_elf();
  return elf.header().e_machine == EM_X86_64 ? &x86_64_elf() : nullptr;
}

elf_layout::elf_layout(const elf_file& elf, const elf_machine& machine)
    : elf_(elf),
      machine_(machine),
      is_object_(elf.header().e_type == ET_REL),
      symbols_(elf.symbols(SHT_SYMTAB)),
      image_(machine.cpu, lay_out()) {}

host_layout elf_layout::lay_out() {
  host_layout out;
  place_sections(out);
  if (is_object_) {
    link_object(out);
  } else {
    read_dynamic_linking(out);
    read_unwind_table(out);
  }
  for (std::size_t i = 0; i < symbols_.size(); ++i) {
    const elf_symbol& symbol = symbols_[i];
    if (symbol.section == 0) {
      if (is_object_) out.functions.push_back({import_address(out, i), symbol.name});
      continue;
    }
    if (is_object_ && symbol.binding != STB_LOCAL) out.exported.push_back(address_of(symbol));
    if (symbol.type == STT_OBJECT && symbol.size != 0) {
      out.variables.push_back({address_of(symbol), symbol.size});
    }
    if (symbol.type != STT_FUNC) continue;
    out.function_starts.push_back(address_of(symbol));
    out.functions.push_back({address_of(symbol), symbol.name});
  }
  read_constructors(out);
  return out;
}

void elf_layout::place_sections(host_layout& out) {
  const bool absolute = elf_.header().e_type == ET_EXEC;
  const bool packed_relocations = elf_.find(".relr.dyn") != nullptr;
  if (absolute) out.bases.push_back(0);
  out.begin = ~std::uint64_t{0};
  std::uint64_t next = object_base;
  for (const elf_section& section : elf_.sections()) {
    const std::uint64_t address = is_object_ ? next : section.header.sh_addr;
    section_addresses_.push_back(address);
    if (!is_loaded(section)) continue;
    // The gap keeps the end of one section from being the start of the next.
    next = round_up(next + section.header.sh_size + 1, 64);
    out.begin = std::min(out.begin, address);
    out.end = std::max(out.end, address + section.header.sh_size);
    if (section.bytes.empty()) continue;
    const bool writable = has_flag(section, SHF_WRITE);
    out.regions.push_back(
        {.address = address,
         .bytes = section.bytes,
         .code = has_flag(section, SHF_EXECINSTR),
         .writable = writable && !section.name.starts_with(".data.rel.ro"),
         .relocated = section.name.starts_with(".data.rel.ro"),
         .address_table = section.name.starts_with(".got"),
         .stubs = section.name.starts_with(".plt"),
         .may_hold_pointers = absolute ? writable || section.name.starts_with(".rodata")
                                       : writable && packed_relocations});
  }
}

void elf_layout::link_object(host_layout& out) const {
  bool absolute = false;
  for (const elf_section& table : elf_.sections()) {
    if (table.header.sh_type != SHT_RELA || table.header.sh_info >= elf_.sections().size()) {
      continue;
    }
    const elf_section& section = elf_.sections()[table.header.sh_info];
    const std::uint64_t base = address_of(section);
    const auto home = std::ranges::lower_bound(out.regions, base, {}, &host_region::address);
    if (!is_loaded(section) || home == out.regions.end() || home->address != base) continue;
    std::span<std::uint8_t> code;
    if (home->code && home->bytes.data() == section.bytes.data()) {
      code = out.owned.emplace_back(section.bytes.begin(), section.bytes.end());
      home->bytes = code;
    }
    elf_.for_each_relocation(table, [&](const elf_relocation& entry) {
      if (entry.symbol >= symbols_.size()) throw input_error("damaged: a relocation's symbol");
      const elf_symbol& symbol = symbols_[entry.symbol];
      const auto addend = static_cast<std::uint64_t>(entry.addend);
      const std::uint64_t target =
          addend + (symbol.section == 0 ? import_address(out, entry.symbol) : address_of(symbol));
      if (home->code) {
        slice(code, entry.offset, 4, "a relocation");
        absolute |=
            machine_.apply({code, entry.offset, entry.type, base + entry.offset, target, addend});
      } else if (section.name == ".eh_frame") {
        out.function_starts.push_back(target);
      } else if (entry.type == machine_.pointer_relocation) {
        out.pointers.push_back({base + entry.offset, target});
      }
    });
  }
  if (absolute) out.bases.push_back(0);
}

void elf_layout::read_dynamic_linking(host_layout& out) const {
  const std::vector<elf_symbol> dynamic = elf_.symbols(SHT_DYNSYM);
  const auto address = [&](std::size_t i) {
    return dynamic[i].section == 0 ? import_address(out, i) : dynamic[i].value;
  };
  out.exported.push_back(elf_.header().e_entry);
  for (std::size_t i = 1; i < dynamic.size(); ++i) {
    const elf_symbol& symbol = dynamic[i];
    if (symbol.section != 0 && symbol.binding != STB_LOCAL) out.exported.push_back(symbol.value);
    if (symbol.section == 0 || (symbol.type == STT_FUNC && symbols_.empty())) {
      out.functions.push_back({address(i), symbol.name});
    }
  }
  // With -mcmodel=medium, code finds a large variable by its distance from the GOT.
  if (elf_.find(".lbss") != nullptr || elf_.find(".ldata") != nullptr ||
      elf_.find(".lrodata") != nullptr) {
    const elf_section* table =
        elf_.find(".got.plt") != nullptr ? elf_.find(".got.plt") : elf_.find(".got");
    if (table != nullptr) out.bases.push_back(table->header.sh_addr);
  }
  for (const elf_section& table : elf_.sections()) {
    if (!is_loaded(table)) continue;
    elf_.for_each_relocation(table, [&](const elf_relocation& entry) {
      const auto addend = static_cast<std::uint64_t>(entry.addend);
      if (entry.type == machine_.relative_relocation ||
          entry.type == machine_.indirect_relocation) {
        out.pointers.push_back({entry.offset, addend});
      } else if (entry.symbol != 0 && entry.symbol < dynamic.size()) {
        out.pointers.push_back({entry.offset, address(entry.symbol) + addend});
      }
    });
  }
}

/// `.eh_frame_hdr` lists the start of every function that can be unwound, stripped or not.
void elf_layout::read_unwind_table(host_layout& out) const {
  // Version 1, with the only encodings that GNU ld, gold, lld and mold use.
  constexpr std::uint32_t usual_header = 0x3b031b01;
  const elf_section* table = elf_.find(".eh_frame_hdr");
  if (table == nullptr || table->bytes.size() < 12 ||
      load<std::uint32_t>(table->bytes, 0) != usual_header) {
    return;
  }
  const std::uint64_t count = load<std::uint32_t>(table->bytes, 8);
  const byte_view rows = slice(table->bytes, 12, 8 * count, "the unwind table");
  for (std::size_t at = 0; at < rows.size(); at += 8) {
    const std::int64_t distance = load<std::int32_t>(rows, at);
    out.function_starts.push_back(table->header.sh_addr + static_cast<std::uint64_t>(distance));
  }
}

void elf_layout::read_constructors(host_layout& out) const {
  if (!std::ranges::is_sorted(out.pointers)) std::ranges::sort(out.pointers);
  for (const elf_section& section : elf_.sections()) {
    if (section.header.sh_type != SHT_INIT_ARRAY) continue;
    for (std::size_t at = 0; at + 8 <= section.bytes.size(); at += 8) {
      const std::uint64_t place = address_of(section) + at;
      const auto moved = std::ranges::lower_bound(out.pointers, host_pointer{place});
      out.constructors.push_back(moved != out.pointers.end() && moved->place == place
                                     ? moved->target
                                     : load<std::uint64_t>(section.bytes, at));
    }
  }
}

wrapper_map elf_layout::wrappers() const {
  wrapper_map all;
  for (const elf_section& section : elf_.sections()) {
    if (section.name != ".nvFatBinSegment") continue;
    all.merge(read_wrappers(image_, address_of(section), section.bytes));
  }
  return all;
}

std::uint64_t elf_layout::address_of(const elf_section& section) const {
  return section_addresses_[static_cast<std::size_t>(&section - elf_.sections().data())];
}

std::uint64_t elf_layout::address_of(const elf_symbol& symbol) const {
  return symbol.value + (is_object_ ? section_addresses_[symbol.section] : 0);
}

}  // namespace cbank::binary
