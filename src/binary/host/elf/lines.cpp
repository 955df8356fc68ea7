#include "binary/host/elf/lines.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "binary/host/elf/inlined_calls.hpp"

namespace cbank::binary {
namespace {

bool is_foreign(std::string_view path) {
  return std::ranges::any_of(
      std::to_array<std::string_view>({"/include/c++/", "/usr/include/", "/cuda_runtime.h",
                                       "/include/crt/", "/include/cbank/", ".stub.c"}),
      [&](std::string_view part) { return contains(path, part); });
}

/// libdw unpacks and relocates in place, so it gets a copy of the parts that it reads.
int copy_for_libdw(byte_view file, const elf_file& elf) {
  const int descriptor = memfd_create("debug information", MFD_CLOEXEC);
  bool whole = descriptor >= 0 && ftruncate(descriptor, static_cast<off_t>(file.size())) == 0;
  const auto copy = [&](byte_view part) {
    for (ssize_t done = 0; whole && !part.empty();
         part = part.subspan(static_cast<std::size_t>(done))) {
      done = std::max<ssize_t>(
          pwrite(descriptor, part.data(), part.size(), part.data() - file.data()), 0);
      whole = done > 0;
    }
  };
  const GElf_Ehdr& header = elf.header();
  copy(file.first(
      std::min(file.size(), header.e_phoff + sizeof header + header.e_phnum * sizeof(Elf64_Phdr))));
  copy(file.subspan(std::min(file.size(), header.e_shoff)));
  for (const elf_section& section : elf.sections()) {
    if ((section.header.sh_flags & SHF_ALLOC) == 0) copy(section.bytes);
  }
  if (!whole && descriptor >= 0) close(descriptor);
  return whole ? descriptor : -1;
}

class dwarf_lines {
 public:
  dwarf_lines(byte_view file, const elf_file& elf, const elf_layout& layout)
      : elf_(elf), layout_(layout) {
    // No other file is looked for.
    static const Dwfl_Callbacks callbacks{
        .find_elf = nullptr,
        .find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*,
                             const char*, GElf_Word, char**) { return -1; },
        .section_address = dwfl_offline_section_address,
        .debuginfo_path = nullptr};
    session_.reset(dwfl_begin(&callbacks));
    const int descriptor = session_ ? copy_for_libdw(file, elf) : -1;
    if (descriptor < 0) return;
    module_ = dwfl_report_offline(session_.get(), "", "", descriptor);
    if (module_ == nullptr) close(descriptor);
    dwfl_report_end(session_.get(), nullptr, nullptr);
    // clang writes no index of its units' addresses.
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr;) {
      Dwarf_Addr base = 0;
      Dwarf_Addr begin = 0;
      Dwarf_Addr end = 0;
      for (std::ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &begin, &end)) > 0;)
        units_.try_emplace(begin, end, *unit);
    }
  }

  source_line at(std::uint64_t address) {
    address = as_libdw_has_it(address);
    const auto next = units_.upper_bound(address);
    if (next == units_.begin() || std::prev(next)->second.first <= address) return {};
    Dwarf_Die* unit = &std::prev(next)->second.second;
    Dwarf_Line* row = dwarf_getsrc_die(unit, address);
    int line = 0;
    if (row == nullptr || dwarf_lineno(row, &line) != 0) return {};
    const source_line innermost =
        place(unit, dwarf_linesrc(row, nullptr, nullptr), static_cast<Dwarf_Word>(line));
    return is_foreign(innermost.file) ? inlined_at(unit, address) : innermost;
  }

 private:
  /// libdw gives an object's sections addresses of its own.
  std::uint64_t as_libdw_has_it(std::uint64_t address) const {
    if (elf_.header().e_type != ET_REL || module_ == nullptr) return address;
    GElf_Addr bias = 0;
    Elf* theirs = dwfl_module_getelf(module_, &bias);
    for (std::size_t i = 0; i < elf_.sections().size(); ++i) {
      const elf_section& section = elf_.sections()[i];
      const std::uint64_t offset = address - layout_.address_of(section);
      GElf_Shdr placed;
      if ((section.header.sh_flags & SHF_EXECINSTR) != 0 && offset < section.bytes.size() &&
          gelf_getshdr(elf_getscn(theirs, i), &placed) != nullptr) {
        return placed.sh_addr + offset;
      }
    }
    return 0;
  }

  static source_line place(Dwarf_Die* unit, const char* file, Dwarf_Word line) {
    if (file == nullptr) return {};
    Dwarf_Attribute attribute;
    const char* folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    return {(std::filesystem::path(folder == nullptr ? "" : folder) / file).lexically_normal(),
            static_cast<std::uint32_t>(line)};
  }

  /// The innermost call, among those that were inlined at an address, that the user wrote.
  static source_line inlined_at(Dwarf_Die* unit, std::uint64_t address) {
    for (const inlined_call& call : inlined_calls_at(*unit, address)) {
      source_line found = place(unit, call.file, call.line);
      if (!is_foreign(found.file)) return found;
    }
    return {};
  }

  const elf_file& elf_;
  const elf_layout& layout_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{nullptr, dwfl_end};
  Dwfl_Module* module_ = nullptr;
  std::map<Dwarf_Addr, std::pair<Dwarf_Addr, Dwarf_Die>>
      units_;  ///< By start: the end, and the unit.
};

}  // namespace

line_finder find_lines_in(byte_view file, const elf_file& elf, const elf_layout& layout) {
  if (elf.find(".debug_line") == nullptr) return [](std::uint64_t) { return source_line{}; };
  return
      [file, &elf, &layout, lines = std::shared_ptr<dwarf_lines>()](std::uint64_t address) mutable {
        if (!lines) lines = std::make_shared<dwarf_lines>(file, elf, layout);
        return lines->at(address);
      };
}

}  // namespace cbank::binary
