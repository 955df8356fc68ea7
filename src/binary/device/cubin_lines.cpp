// Reads a cubin's `.debug_line` through libdw, which only the readers of whole files may link.
#include <elfutils/libdw.h>

#include <algorithm>
#include <numeric>

#include "binary/containers/elf_file.hpp"
#include "binary/device/cubin.hpp"
#include "binary/device/sass/instruction.hpp"

namespace cbank::binary {
namespace {

/// An ELF file that holds only a line table. libdw applies no relocations, so it needs a copy; and
/// given the whole cubin it would unpack and follow whatever the other sections say.
struct lone_table {
  Elf64_Ehdr header;
  Elf64_Shdr sections[3];
  char names[16];
};

std::vector<char> file_around(byte_view table) {
  lone_table front{{}, {}, "\0.debug_line"};
  std::memcpy(front.header.e_ident, ELFMAG, SELFMAG);
  front.header.e_ident[EI_CLASS] = ELFCLASS64;
  front.header.e_ident[EI_DATA] = ELFDATA2LSB;
  front.header.e_ident[EI_VERSION] = EV_CURRENT;
  front.header.e_version = EV_CURRENT;
  front.header.e_shoff = offsetof(lone_table, sections);
  front.header.e_shentsize = sizeof(Elf64_Shdr);
  front.header.e_shnum = 3;
  front.header.e_shstrndx = 1;
  front.sections[1].sh_type = SHT_STRTAB;
  front.sections[1].sh_offset = offsetof(lone_table, names);
  front.sections[1].sh_size = sizeof front.names;
  front.sections[2].sh_name = 1;
  front.sections[2].sh_type = SHT_PROGBITS;
  front.sections[2].sh_offset = sizeof front;
  front.sections[2].sh_size = table.size();
  std::vector<char> file(sizeof front + table.size());
  std::memcpy(file.data(), &front, sizeof front);
  std::ranges::copy(as_text(table), file.data() + sizeof front);
  return file;
}

/// Every code section starts at address 0. This gives the n-th sequence of rows the address
/// n << 32, which also keeps the rows in their order when libdw sorts them. Returns the function of
/// each sequence, from n = 1.
std::vector<std::uint32_t> relocate(const line_request& cubin, const elf_section& table,
                                    std::vector<char>& file) {
  std::map<std::uint64_t, std::pair<std::uint32_t, std::uint32_t>> starts;
  const auto index = static_cast<std::size_t>(&table - cubin.elf.sections().data());
  for (const elf_section& section : cubin.elf.sections()) {
    if (section.header.sh_info != index) continue;
    cubin.elf.for_each_relocation(section, [&](const elf_relocation& entry) {
      if (entry.symbol >= cubin.symbols.size() || !fits(table.bytes, entry.offset, 8)) return;
      const elf_symbol& symbol = cubin.symbols[entry.symbol];
      const std::uint32_t function = cubin.function_of_section[symbol.section];
      if (function == no_function) return;
      const std::uint64_t addend = section.header.sh_type == SHT_REL
                                       ? load<std::uint64_t>(table.bytes, entry.offset)
                                       : static_cast<std::uint64_t>(entry.addend);
      starts[entry.offset] = {function, static_cast<std::uint32_t>(symbol.value + addend)};
    });
  }
  std::vector<std::uint32_t> functions{no_function};
  for (const auto& [offset, start] : starts) {
    const std::uint64_t address = (std::uint64_t{functions.size()} << 32) | start.second;
    std::memcpy(file.data() + sizeof(lone_table) + offset, &address, sizeof address);
    functions.push_back(start.first);
  }
  return functions;
}

line_table::line line_of(Dwarf_Line* row, line_table& into) {
  int number = 0;
  const char* path = dwarf_linesrc(row, nullptr, nullptr);
  if (path == nullptr || dwarf_lineno(row, &number) != 0 || number <= 0) return {};
  return {into.file_named(path), static_cast<std::uint32_t>(number)};
}

/// The row of the call that a row was inlined into. ptxas counts it from the first row of the
/// sequence, but libdw from the first of the table.
Dwarf_Line* caller_of(Dwarf_Lines* rows, std::size_t count, std::size_t first, Dwarf_Line* row) {
  const Dwarf_Line* named = dwarf_linecontext(rows, row);
  if (named == nullptr) return nullptr;
  std::size_t low = 0;
  for (std::size_t high = count; low < high;) {
    const std::size_t middle = std::midpoint(low, high);
    if (dwarf_onesrcline(rows, middle) < named) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low == count ? nullptr : dwarf_onesrcline(rows, first + low);
}

/// The row's line, or that of the call if it was inlined from the toolkit's headers.
line_table::line users_line(Dwarf_Lines* rows, std::size_t count, std::size_t first,
                            Dwarf_Line* row, line_table& into) {
  constexpr int deepest = 64;
  const line_table::line innermost = line_of(row, into);
  for (int depth = 0; row != nullptr && depth < deepest; ++depth) {
    const line_table::line outer = depth == 0 ? innermost : line_of(row, into);
    if (outer.in != nullptr && !outer.in->of_toolkit) return outer;
    row = caller_of(rows, count, first, row);
  }
  return innermost;
}

/// A table that is damaged gives fewer lines, as the code can be checked without them.
line_table read_lines(const line_request& cubin) {
  line_table lines;
  const elf_section* table = cubin.elf.find(".debug_line");
  if (table == nullptr || table->bytes.empty()) return lines;
  std::vector<char> file = file_around(table->bytes);
  const std::vector<std::uint32_t> functions = relocate(cubin, *table, file);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(file.data(), file.size()), elf_end);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
      elf ? dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr) : nullptr, dwarf_end);
  Dwarf_CU* unit = nullptr;
  Dwarf_Lines* rows = nullptr;
  std::size_t count = 0;
  for (Dwarf_Off at = 0, next = 0;
       dwarf_next_lines(dwarf.get(), at, &next, &unit, nullptr, nullptr, &rows, &count) == 0 &&
       next > at;
       at = next) {
    for (std::size_t i = 0, first = 0; i < count; ++i) {
      Dwarf_Line* row = dwarf_onesrcline(rows, i);
      Dwarf_Addr address = 0;
      bool ends = false;
      if (dwarf_lineaddr(row, &address) != 0 || dwarf_lineendsequence(row, &ends) != 0) continue;
      const std::size_t sequence = address >> 32;
      if (ends) first = i + 1;
      if (ends || sequence == 0 || sequence >= functions.size()) continue;
      const auto instruction = static_cast<std::uint32_t>(address) / sass::instruction_size;
      lines.add({functions[sequence], static_cast<std::uint32_t>(instruction)},
                users_line(rows, count, first, row, lines));
    }
  }
  return lines;
}

}  // namespace

image read_cubin(byte_view bytes, scope wanted) { return read_cubin(bytes, wanted, read_lines); }

}  // namespace cbank::binary
