#include "binary/host_file.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "binary/host/elf/layout.hpp"
#include "binary/host/elf/lines.hpp"
#include "binary/host/isolated.hpp"
#include "binary/host/uses.hpp"
#include "symbols/bank_mark.hpp"
#include "symbols/names.hpp"

namespace cbank::binary {
namespace {

constexpr std::string_view loadable_section = ".nv_fatbin";
constexpr std::string_view units_section = "__nv_relfatbin";

std::string foreign_host_of(const elf_file& elf) {
  const GElf_Ehdr& header = elf.header();
  if (machine_of(elf) != nullptr) return {};
  if (header.e_machine == EM_PPC64) return "POWER";
  return "ELF machine " + std::to_string(header.e_machine);
}

file_kind kind_of(const elf_file& elf) {
  if (elf.header().e_type == ET_REL) return file_kind::object;
  const bool runs = elf.header().e_type == ET_EXEC || elf.find(".interp") != nullptr;
  return runs ? file_kind::executable : file_kind::shared_library;
}

/// A fatbin, and where it lies.
struct held_fatbin {
  fatbin container;
  const elf_section* home;
};

/// nvcc has sections for them, but a library that loads its own may keep them among any data.
std::vector<held_fatbin> fatbins_in(const elf_file& elf, const read_notice& notice) {
  std::vector<held_fatbin> all;
  for (const elf_section& section : elf.sections()) {
    const auto add = [&](fatbin container) {
      notice(container.bytes.size());
      all.push_back({std::move(container), &section});
    };
    const GElf_Shdr& header = section.header;
    if (section.name == loadable_section || section.name == units_section) {
      for_each_fatbin(section.bytes, add);
    } else if (header.sh_type == SHT_PROGBITS &&
               (header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC) {
      find_fatbins(section.bytes, add, notice);
    }
  }
  return all;
}

void read_linking(const elf_file& elf, bool has_fatbins, binary_file& file) {
  for (std::string& name : elf.dynamic_strings(DT_SONAME)) file.library_name = std::move(name);
  file.libraries = elf.dynamic_strings(DT_NEEDED);
  bool registers_code = false;
  for (const elf_symbol& symbol :
       elf.symbols(file.kind == file_kind::object ? SHT_SYMTAB : SHT_DYNSYM)) {
    if (symbol.section != 0) continue;
    const auto is = [&](std::string_view prefix) { return symbol.name.starts_with(prefix); };
    file.loads_modules |= is("cuModuleLoad") || is("cuLibraryLoad") || is("cudaLibraryLoad");
    file.finds_variables_by_name |=
        is("cuModuleGetGlobal") || is("cuLibraryGetGlobal") || is("cudaLibraryGetGlobal");
    registers_code |= is("__cudaRegisterFatBinary");
  }
  if (has_fatbins) return;
  if (elf.find(".llvm.offloading") != nullptr) {
    file.opaque_content = "clang offload code that is not yet linked";
  } else if (std::ranges::any_of(elf.sections(), [](const elf_section& section) {
               return section.name.starts_with(".gnu.lto_.symtab") &&
                      mentions_registration(section.bytes);
             })) {
    file.opaque_content = "GCC link-time code";
  } else if (registers_code) {
    file.opaque_content = "device code in a form of its own";
  }
}

/// A file's local symbols follow its `STT_FILE` symbol, and one of them marks its fatbin or
/// wrapper.
void name_from_symbols(const elf_layout& host, const wrapper_map& wrappers, fatbin_map& fatbins) {
  std::string_view file;
  for (const elf_symbol& symbol : host.symbols()) {
    if (symbol.type == STT_FILE) file = symbol.name;
    if (symbol.section == 0 || symbol.type == STT_SECTION) continue;
    const auto wrapper = wrappers.find(host.address_of(symbol));
    const auto found = fatbins.find(wrapper == wrappers.end() ? host.address_of(symbol)
                                                              : wrapper->second.container);
    if (found == fatbins.end() || !found->second.source.empty()) continue;
    if (symbol.name.starts_with("__fatbinwrap")) {
      found->second.source = symbols::source_file_in(symbol.name);
    } else if (symbol.binding == STB_LOCAL && symbol.name.find("fat") != std::string_view::npos) {
      found->second.source = symbols::source_in_file_symbol(file);
    }
  }
}

/// Whether a device link has taken in the `-rdc` units, which stay in the file beside it.
bool units_are_linked(const elf_file& elf, const wrapper_map& wrappers) {
  if (wrappers.empty()) {
    return elf.header().e_type != ET_REL && elf.find(loadable_section) != nullptr;
  }
  return std::ranges::any_of(wrappers, [](const auto& entry) { return entry.second.device_link; });
}

/// An object counts as a library, since it may be linked into one, unless it has `main`.
bool is_library(const binary_file& file, const elf_layout& host) {
  if (file.kind != file_kind::object) return file.kind == file_kind::shared_library;
  return std::ranges::count(host.symbols(), "main", &elf_symbol::name) == 0;
}

bool has_sequences(const module& part) {
  return std::ranges::any_of(part.stand_ins,
                             [](const auto& named) { return !named.second.sequences.empty(); });
}

}  // namespace

binary_file read_host_file(byte_view bytes, const read_options& options) {
  const elf_file elf(bytes);
  binary_file file{.kind = kind_of(elf), .foreign_host = foreign_host_of(elf)};
  std::vector<held_fatbin> held = fatbins_in(elf, options.notice);
  read_linking(elf, !held.empty(), file);
  if (held.empty()) return file;

  std::optional<elf_layout> host;
  if (file.foreign_host.empty()) host.emplace(elf, *machine_of(elf));
  const wrapper_map wrappers = host ? host->wrappers() : wrapper_map{};
  const bool linked = units_are_linked(elf, wrappers);

  std::set<std::uint64_t> wrapped;
  for (const auto& [address, wrapper] : wrappers) wrapped.insert(wrapper.container);

  fatbin_map fatbins;
  std::vector<fatbin_source> sources;
  std::vector<std::uint64_t> addresses;
  for (auto& [container, home] : held) {
    const bool units = home->name == units_section;
    const auto address = (host ? host->address_of(*home) : home->header.sh_offset) +
                         static_cast<std::uint64_t>(container.bytes.data() - home->bytes.data());
    fatbins[address] = {};
    if (units && linked) continue;
    addresses.push_back(address);
    const bool unregistered =
        !units && home->name != loadable_section && !wrapped.contains(address);
    sources.push_back({std::move(container), units, unregistered});
  }
  if (host) name_from_symbols(*host, wrappers, fatbins);

  file.modules = read_modules(sources, options);
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    module& part = file.modules[i];
    part.address = addresses[i];
    fatbins[addresses[i]].loaded = &part;
    if (part.source.empty()) part.source = fatbins[addresses[i]].source;
    if (part.source.empty()) part.source = source_in_symbols(part);
  }
  for (const auto& [address, wrapper] : wrappers) {
    const auto found = fatbins.find(wrapper.container);
    if (!wrapper.device_link || found == fatbins.end() || found->second.loaded == nullptr) continue;
    found->second.loaded->device_link = true;
    found->second.loaded->source.clear();
  }
  if (host) {
    const line_finder lines = find_lines_in(bytes, elf, *host);
    file.is_library = is_library(file, *host);
    read_host_uses({host->image(), wrappers, lines, file}, fatbins, options);
    if (options.for_checking) mark_isolated(host->image(), file);
    file.has_banks =
        std::ranges::any_of(file.modules, has_sequences) && symbols::links_banks(as_text(bytes));
  }
  return file;
}

}  // namespace cbank::binary
