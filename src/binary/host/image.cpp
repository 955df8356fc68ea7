#include "binary/host/image.hpp"

#include <algorithm>

#include "symbols/names.hpp"

namespace cbank::binary {
namespace {

// Where an object's sections and its undefined symbols are put. Both fit in 32 bits.
constexpr std::uint64_t object_base = 0x400000;
constexpr std::uint64_t undefined_base = 0x70000000;

bool is_loaded(const elf_section& section) {
  return (section.header.sh_flags & SHF_ALLOC) != 0 && (section.header.sh_flags & SHF_TLS) == 0;
}

bool is_executable(const elf_section& section) {
  return (section.header.sh_flags & SHF_EXECINSTR) != 0;
}

template <class T>
void sort_unless_sorted(std::vector<T>& items) {
  if (!std::ranges::is_sorted(items)) std::ranges::sort(items);
}

}  // namespace

host_image::host_image(const elf_file& elf)
    : elf_(elf),
      is_object_(elf.header().e_type == ET_REL),
      absolute_(elf.header().e_type == ET_EXEC),
      symbols_(elf.symbols(SHT_SYMTAB)) {
  place_sections();
  if (is_object_) {
    link_object();
  } else {
    read_dynamic_linking();
    read_unwind_table();
  }
  for (const elf_symbol& symbol : symbols_) {
    if (symbol.section == 0) continue;
    if (is_object_ && symbol.binding != STB_LOCAL) exported_.push_back(address_of(symbol));
    if (symbol.type != STT_FUNC) continue;
    function_starts_.push_back(address_of(symbol));
    function_names_.emplace_back(address_of(symbol), symbol.name);
  }
  std::ranges::sort(regions_, {}, &region::address);
  sort_unless_sorted(pointers_);
  // Constructors start the search for registrations, so they must be known even without unwind
  // data.
  for (const elf_section& section : elf_.sections()) {
    if (section.header.sh_type != SHT_INIT_ARRAY) continue;
    for (std::size_t at = 0; at + 8 <= section.bytes.size(); at += 8) {
      constructors_.push_back(pointer_at(address_of(section) + at).value_or(0));
    }
  }
  function_starts_.insert(function_starts_.end(), constructors_.begin(), constructors_.end());
  sort_unless_sorted(exported_);
  sort_unless_sorted(function_starts_);
  sort_unless_sorted(function_names_);
}

void host_image::place_sections() {
  const bool packed_relocations = elf_.find(".relr.dyn") != nullptr;
  std::uint64_t next = object_base;
  for (const elf_section& section : elf_.sections()) {
    const std::uint64_t address = is_object_ ? next : section.header.sh_addr;
    section_addresses_.push_back(address);
    if (!is_loaded(section)) continue;
    // The gap keeps the end of one section from being the start of the next.
    next = round_up(next + section.header.sh_size + 1, 64);
    if (section.bytes.empty()) continue;
    const bool writable = (section.header.sh_flags & SHF_WRITE) != 0;
    const bool unmarked = absolute_ ? writable || section.name.starts_with(".rodata")
                                    : writable && packed_relocations;
    regions_.push_back({address, section.bytes, is_executable(section), unmarked});
  }
}

void host_image::link_object() {
  for (const elf_section& table : elf_.sections()) {
    if (table.header.sh_type != SHT_RELA || table.header.sh_info >= elf_.sections().size()) {
      continue;
    }
    const elf_section& section = elf_.sections()[table.header.sh_info];
    const std::uint64_t base = address_of(section);
    const auto home = std::ranges::lower_bound(regions_, base, {}, &region::address);
    if (!is_loaded(section) || home == regions_.end() || home->address != base) continue;
    std::span<std::uint8_t> code;
    if (home->code && home->bytes.data() == section.bytes.data()) {
      code = patched_code_.emplace_back(section.bytes.begin(), section.bytes.end());
      home->bytes = code;
    }
    elf_.for_each_relocation(table, [&](const elf_relocation& entry) {
      if (entry.symbol >= symbols_.size()) throw input_error("damaged: a relocation's symbol");
      const elf_symbol& symbol = symbols_[entry.symbol];
      const std::uint64_t start = symbol.section == 0
                                      ? undefined_base + std::uint64_t{16} * entry.symbol
                                      : address_of(symbol);
      const std::uint64_t target = start + static_cast<std::uint64_t>(entry.addend);
      if (home->code) {
        patch(code, base, entry, target);
      } else if (section.name == ".eh_frame") {
        function_starts_.push_back(target);
      } else if (entry.type == R_X86_64_64) {
        pointers_.push_back({base + entry.offset, target});
      }
    });
  }
}

void host_image::patch(std::span<std::uint8_t> code, std::uint64_t base,
                       const elf_relocation& entry, std::uint64_t target) {
  slice(code, entry.offset, 4, "a relocation");
  switch (entry.type) {
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX: {
      // As a linker does, turn the load of an address from the GOT into `lea`.
      constexpr std::uint8_t mov = 0x8b;
      constexpr std::uint8_t lea = 0x8d;
      if (entry.offset >= 2 && code[entry.offset - 2] == mov) code[entry.offset - 2] = lea;
    }
      [[fallthrough]];
    case R_X86_64_PC32:
    case R_X86_64_PLT32: target -= base + entry.offset; break;
    case R_X86_64_32:
    case R_X86_64_32S:
    case R_X86_64_64: absolute_ = true; break;
    default: return;
  }
  std::memcpy(&code[entry.offset], &target, 4);
}

void host_image::read_dynamic_linking() {
  const std::vector<elf_symbol> dynamic = elf_.symbols(SHT_DYNSYM);
  exported_.push_back(elf_.header().e_entry);
  for (const elf_symbol& symbol : dynamic) {
    if (symbol.section != 0 && symbol.binding != STB_LOCAL) exported_.push_back(symbol.value);
  }
  for (const elf_section& table : elf_.sections()) {
    if (!is_loaded(table)) continue;
    elf_.for_each_relocation(table, [&](const elf_relocation& entry) {
      const auto addend = static_cast<std::uint64_t>(entry.addend);
      if (entry.type == R_X86_64_RELATIVE || entry.type == R_X86_64_IRELATIVE) {
        pointers_.push_back({entry.offset, addend});
      } else if (entry.symbol < dynamic.size() && dynamic[entry.symbol].section != 0) {
        pointers_.push_back({entry.offset, dynamic[entry.symbol].value + addend});
      }
    });
  }
}

/// `.eh_frame_hdr` lists the start of every function that can be unwound, stripped or not.
void host_image::read_unwind_table() {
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
    function_starts_.push_back(table->header.sh_addr + static_cast<std::uint64_t>(distance));
  }
}

std::uint64_t host_image::address_of(const elf_section& section) const {
  return section_addresses_[static_cast<std::size_t>(&section - elf_.sections().data())];
}

std::uint64_t host_image::address_of(const elf_symbol& symbol) const {
  return symbol.value + (is_object_ ? section_addresses_[symbol.section] : 0);
}

const host_image::region* host_image::region_at(std::uint64_t address) const {
  const auto next = std::ranges::upper_bound(regions_, address, {}, &region::address);
  if (next == regions_.begin() || address - next[-1].address >= next[-1].bytes.size()) {
    return nullptr;
  }
  return &next[-1];
}

byte_view host_image::bytes_at(std::uint64_t address) const {
  const region* home = region_at(address);
  return home == nullptr ? byte_view{} : home->bytes.subspan(address - home->address);
}

bool host_image::is_code(std::uint64_t address) const {
  const region* home = region_at(address);
  return home != nullptr && home->code;
}

std::optional<std::uint64_t> host_image::pointer_at(std::uint64_t address) const {
  const auto found = std::ranges::lower_bound(pointers_, address, {}, &pointer::place);
  if (found != pointers_.end() && found->place == address) return found->target;
  const region* home = region_at(address);
  if (bytes_at(address).size() < 8 || !(absolute_ || home->may_hold_pointers)) return {};
  return load<std::uint64_t>(bytes_at(address), 0);
}

host_function host_image::function_at(std::uint64_t address) const {
  const region* home = region_at(address);
  if (home == nullptr || !home->code) return {address};
  const auto next = std::ranges::upper_bound(function_starts_, address);
  const std::uint64_t begin =
      std::max(next == function_starts_.begin() ? 0 : next[-1], home->address);
  const byte_view rest = home->bytes.subspan(begin - home->address);
  return {begin,
          next == function_starts_.end() ? rest : rest.first(std::min(rest.size(), *next - begin))};
}

bool host_image::starts_function(std::uint64_t address) const {
  return std::ranges::binary_search(function_starts_, address);
}

std::string host_image::function_name(std::uint64_t address) const {
  const std::uint64_t start = function_at(address).address;
  const auto found =
      std::ranges::lower_bound(function_names_, std::pair(start, std::string_view()));
  return found != function_names_.end() && found->first == start ? symbols::demangle(found->second)
                                                                 : "";
}

}  // namespace cbank::binary
