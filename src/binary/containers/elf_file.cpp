#include "binary/containers/elf_file.hpp"

#include <algorithm>

namespace cbank::binary {
namespace {

using elf_handle = std::unique_ptr<Elf, int (*)(Elf*)>;

[[noreturn]] void fail(std::string_view what) {
  throw input_error("cut or damaged: " + std::string(what) + " (" + elf_errmsg(-1) + ")");
}

elf_handle open_memory(byte_view bytes) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  // libelf writes to the image only when asked to update it.
  elf_handle elf(elf_memory(const_cast<char*>(as_text(bytes).data()), bytes.size()), elf_end);
  if (!elf) fail("the file header");
  return elf;
}

/// A relocatable cubin gives variables without an initialiser, and shared and local memory, section
/// types of their own that take no room in the file.
bool takes_room(const GElf_Ehdr& file, const GElf_Shdr& section) {
  const bool reserved = file.e_machine == EM_CUDA && section.sh_type >= SHT_LOPROC &&
                        (section.sh_flags & SHF_WRITE) != 0 && section.sh_type != SHT_LOPROC + 8;
  return section.sh_type != SHT_NOBITS && section.sh_type != SHT_NULL && !reserved;
}

}  // namespace

elf_file::elf_file(byte_view bytes) : elf_(open_memory(bytes)) {
  if (gelf_getehdr(elf_.get(), &header_) == nullptr) fail("the ELF header");
  if (header_.e_shoff == 0) throw input_error("an ELF file without section headers");
  std::size_t count = 0;
  std::size_t names = 0;
  if (elf_getshdrnum(elf_.get(), &count) != 0 || count == 0) {
    throw input_error("cut or damaged: the section table runs past the end");
  }
  if (elf_getshdrstrndx(elf_.get(), &names) != 0) fail("the section names");
  sections_.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    elf_section& section = sections_[i];
    if (gelf_getshdr(elf_getscn(elf_.get(), i), &section.header) == nullptr) fail("a section");
    if (takes_room(header_, section.header)) {
      section.bytes = slice(bytes, section.header.sh_offset, section.header.sh_size, "a section");
    }
  }
  // The table comes last in most files, and zeros in it would read as sections that are not used.
  if (const GElf_Shdr& last = sections_.back().header;
      count > 1 && last.sh_offset == 0 && last.sh_name == 0 && last.sh_type == SHT_NULL) {
    throw input_error("cut or damaged: the section table ends in zeros");
  }
  for (elf_section& section : sections_) section.name = string_at(names, section.header.sh_name);
}

const elf_section* elf_file::find(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &elf_section::name);
  return found == sections_.end() ? nullptr : &*found;
}

Elf_Data* elf_file::data_of(const elf_section& section) const {
  const auto index = static_cast<std::size_t>(&section - sections_.data());
  Elf_Data* data = elf_getdata(elf_getscn(elf_.get(), index), nullptr);
  if (data == nullptr) fail(section.name);
  return data;
}

std::string_view elf_file::string_at(std::size_t table, std::uint64_t offset) const {
  const char* text = elf_strptr(elf_.get(), table, offset);
  if (text == nullptr) fail("a name");
  return text;
}

std::vector<elf_symbol> elf_file::symbols(std::uint32_t table_type) const {
  const auto of_type = [this](std::uint32_t type) {
    return std::ranges::find(sections_, type, [](const auto& s) { return s.header.sh_type; });
  };
  const auto table = of_type(table_type);
  if (table == sections_.end() || table->bytes.empty()) return {};
  const auto wide = of_type(SHT_SYMTAB_SHNDX);
  Elf_Data* entries = data_of(*table);
  Elf_Data* wide_indices =
      table_type == SHT_SYMTAB && wide != sections_.end() ? data_of(*wide) : nullptr;

  std::vector<elf_symbol> symbols;
  GElf_Sym entry;
  Elf32_Word section = 0;
  for (int i = 0; gelf_getsymshndx(entries, wide_indices, i, &entry, &section) != nullptr; ++i) {
    if (entry.st_shndx != SHN_XINDEX) section = entry.st_shndx < SHN_LORESERVE ? entry.st_shndx : 0;
    if (section >= sections_.size()) throw input_error("damaged: a symbol is in no section");
    symbols.push_back({string_at(table->header.sh_link, entry.st_name), entry.st_value,
                       entry.st_size, section,
                       static_cast<std::uint8_t>(GELF_ST_TYPE(entry.st_info)),
                       static_cast<std::uint8_t>(GELF_ST_BIND(entry.st_info)), entry.st_other});
  }
  return symbols;
}

void elf_file::for_each_relocation(const elf_section& section,
                                   const std::function<void(const elf_relocation&)>& visit) const {
  const std::uint32_t type = section.header.sh_type;
  if ((type != SHT_REL && type != SHT_RELA) || section.bytes.empty()) return;
  Elf_Data* entries = data_of(section);
  const auto report = [&](const auto& entry, std::int64_t addend) {
    visit({entry.r_offset, static_cast<std::uint32_t>(GELF_R_TYPE(entry.r_info)),
           static_cast<std::uint32_t>(GELF_R_SYM(entry.r_info)), addend});
  };
  if (type == SHT_REL) {
    GElf_Rel entry;
    for (int i = 0; gelf_getrel(entries, i, &entry) != nullptr; ++i) report(entry, 0);
  } else {
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(entries, i, &entry) != nullptr; ++i) report(entry, entry.r_addend);
  }
}

std::vector<std::string> elf_file::dynamic_strings(std::int64_t tag) const {
  std::vector<std::string> strings;
  const elf_section* section = find(".dynamic");
  if (section == nullptr || section->bytes.empty()) return strings;
  Elf_Data* entries = data_of(*section);
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(entries, i, &entry) != nullptr; ++i) {
    if (entry.d_tag != tag) continue;
    strings.emplace_back(string_at(section->header.sh_link, entry.d_un.d_val));
  }
  return strings;
}

}  // namespace cbank::binary
