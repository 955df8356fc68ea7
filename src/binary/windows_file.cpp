#include "binary/windows_file.hpp"

#include <set>

#include "binary/containers/pe_file.hpp"
#include "symbols/fatbin_headers.hpp"

namespace cbank::binary {
namespace {

// An image keeps eight characters of `.nv_fatbin`, `__nv_relfatbin` and `.nvFatBinSegment`.
bool is_loadable(const pe_section& section) { return section.name.starts_with(".nv_fatb"); }
bool holds_units(const pe_section& section) { return section.name.starts_with("__nv_rel"); }
bool holds_wrappers(const pe_section& section) { return section.name.starts_with(".nvFatBi"); }

/// The addresses of the fatbins that a device link made. An object's are not yet filled in.
std::set<std::uint64_t> device_links(const pe_file& pe) {
  constexpr std::uint64_t linked_wrapper =
      std::uint64_t{symbols::fatbin_headers::linked_wrapper_version} << 32 |
      symbols::fatbin_headers::wrapper_magic;
  std::set<std::uint64_t> addresses;
  for (const pe_section& section : pe.sections()) {
    if (pe.is_object() || !holds_wrappers(section)) continue;
    for (std::uint64_t at = 0; fits(section.bytes, at, 16); at += 8) {
      if (load<std::uint64_t>(section.bytes, at) != linked_wrapper) continue;
      addresses.insert(load<std::uint64_t>(section.bytes, at + 8) - pe.base());
    }
  }
  return addresses;
}

void read_linking(const pe_file& pe, binary_file& file) {
  file.kind = pe.is_library() ? file_kind::shared_library : file_kind::executable;
  if (pe.is_object()) file.kind = file_kind::object;
  file.libraries = pe.libraries();
  for (const std::string& name : pe.imports_from("nvcuda.dll")) {
    file.loads_modules |= name.starts_with("cuModuleLoad") || name.starts_with("cuLibraryLoad");
  }
}

}  // namespace

binary_file read_windows_file(byte_view bytes, const read_options& options) {
  const pe_file pe(bytes);
  binary_file file{.foreign_host = "Windows"};
  read_linking(pe, file);
  const std::set<std::uint64_t> links = device_links(pe);

  std::vector<fatbin_source> sources;
  std::vector<bool> is_link;
  for (const pe_section& section : pe.sections()) {
    // The -rdc units stay in the file beside the device link that took them in.
    if (section.is_code || (holds_units(section) && !links.empty())) continue;
    const auto add = [&](fatbin container) {
      const auto offset = static_cast<std::uint64_t>(container.bytes.data() - section.bytes.data());
      options.notice(container.bytes.size());
      is_link.push_back(links.contains(section.address + offset));
      sources.push_back({std::move(container), holds_units(section)});
    };
    if (is_loadable(section) || holds_units(section)) {
      for_each_fatbin(section.bytes, add);
    } else {
      find_fatbins(section.bytes, add, options.notice);
    }
  }

  file.modules = read_modules(sources, options);
  for (std::size_t i = 0; i < file.modules.size(); ++i) {
    module& part = file.modules[i];
    part.device_link = is_link[i];
    if (part.source.empty()) part.source = source_in_symbols(part);
    if (part.device_link) part.source.clear();
  }
  return file;
}

}  // namespace cbank::binary
