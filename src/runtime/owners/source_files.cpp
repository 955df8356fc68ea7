// A private symbol may hold its file's name. Otherwise only the host's symbol table has it, where a
// file's local symbols follow its name. The loader does not map that table, so this reads the
// binary from its file, with <elf.h> alone: the runtime depends on no library.

#include "runtime/owners/source_files.hpp"

#include <fstream>
#include <optional>
#include <unordered_map>

#include "runtime/base/libraries.hpp"
#include "symbols/names.hpp"

namespace cbank::runtime {
namespace {

/// Empty if the file does not have them.
template <class Item>
std::vector<Item> read_array(std::ifstream& file, std::uint64_t offset, std::uint64_t bytes) {
  file.clear();
  const auto size = static_cast<std::uint64_t>(file.seekg(0, std::ios::end).tellg());
  if (!file || offset > size || bytes > size - offset) return {};
  std::vector<Item> items(bytes / sizeof(Item));
  file.seekg(static_cast<std::streamoff>(offset))
      .read(reinterpret_cast<char*>(items.data()),
            static_cast<std::streamsize>(items.size() * sizeof(Item)));
  return file ? items : std::vector<Item>();
}

using files_by_address = std::unordered_map<std::uintptr_t, std::string>;

/// Fills in the files of the addresses that local symbols have.
void read_symbol_table(const std::string& path, std::uintptr_t base, files_by_address& wanted) {
  std::ifstream file(path, std::ios::binary);
  const auto header = read_array<ElfW(Ehdr)>(file, 0, sizeof(ElfW(Ehdr)));
  if (header.empty()) return;
  const auto sections =
      read_array<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum * sizeof(ElfW(Shdr)));
  for (const ElfW(Shdr) & table : sections) {
    if (table.sh_type != SHT_SYMTAB || table.sh_link >= sections.size()) continue;
    const ElfW(Shdr) & strings = sections[table.sh_link];
    std::vector<char> names = read_array<char>(file, strings.sh_offset, strings.sh_size);
    names.push_back('\0');
    const char* source = "";
    for (const auto& symbol : read_array<ElfW(Sym)>(file, table.sh_offset, table.sh_size)) {
      if (ELF64_ST_BIND(symbol.st_info) != STB_LOCAL || symbol.st_name >= names.size()) continue;
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FILE) source = &names[symbol.st_name];
      const auto found = wanted.find(base + symbol.st_value);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && found != wanted.end())
        found->second = symbols::source_in_file_symbol(source);
    }
  }
}

}  // namespace

std::vector<std::string> source_files_of(const std::vector<variable_ref>& variables) {
  if (variables.empty()) return {};
  files_by_address files;
  const auto at = [](const void* object) { return reinterpret_cast<std::uintptr_t>(object); };
  for (const variable_ref& known : variables) {
    files[at(known->stand_in)];
    files[at(known->home->image)];
  }
  const std::vector<std::string> paths = libraries_holding({variables.front()->home->image});
  const std::string path = paths.empty() ? "" : paths.front();
  std::optional<std::uintptr_t> base;
  for_each_binary([&](const loaded_binary& binary) {
    if (!base && binary.path == path) base = binary.base;
  });
  read_symbol_table(path.empty() ? "/proc/self/exe" : path, base.value_or(0), files);

  std::vector<std::string> all;
  for (const variable_ref& known : variables) {
    std::string& source = all.emplace_back(files[at(known->stand_in)]);
    if (source.empty()) source = symbols::source_file_in(known->symbol);
    if (source.empty()) source = files[at(known->home->image)];
  }
  return all;
}

}  // namespace cbank::runtime
