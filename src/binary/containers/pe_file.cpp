#include "binary/containers/pe_file.hpp"

#include <strings.h>

#include <algorithm>
#include <charconv>

namespace cbank::binary {
namespace {

using namespace std::string_view_literals;

struct file_header {
  std::uint16_t machine;
  std::uint16_t section_count;
  std::uint32_t time;
  std::uint32_t symbols;
  std::uint32_t symbol_count;
  std::uint16_t optional_size;
  std::uint16_t flags;
};

/// What /bigobj writes in place of `file_header`.
struct big_file_header {
  std::uint8_t signature[44];
  std::uint32_t section_count;
  std::uint32_t symbols;
  std::uint32_t symbol_count;
};

struct section_header {
  char name[8];
  std::uint32_t loaded_size;
  std::uint32_t address;
  std::uint32_t size;
  std::uint32_t offset;
  std::uint32_t relocations_and_lines[3];
  std::uint32_t flags;
};

struct import_header {
  std::uint32_t names;
  std::uint32_t binding[2];
  std::uint32_t library;
  std::uint32_t addresses;
};

constexpr std::uint64_t signature_pointer = 0x3c;
constexpr std::uint16_t x86_64 = 0x8664;
constexpr std::uint16_t arm64 = 0xaa64;
constexpr std::uint16_t library_flag = 0x2000;
constexpr std::uint32_t code_flag = 0x20;
constexpr std::size_t longest_name = 256;

bool is_image(byte_view bytes) {
  if (!as_text(bytes).starts_with("MZ") || !fits(bytes, signature_pointer, 4)) return false;
  const auto at = load<std::uint32_t>(bytes, signature_pointer);
  return fits(bytes, at, 4) && as_text(bytes.subspan(at, 4)) == "PE\0\0"sv;
}

/// An object with an extended header, whose kind is a GUID. Its first four bytes suffice.
bool is_extended_object(byte_view bytes, std::uint32_t kind) {
  return fits(bytes, 0, 16) && load<std::uint32_t>(bytes, 0) == 0xffff0000 &&
         load<std::uint32_t>(bytes, 12) == kind;
}

bool is_big_object(byte_view bytes) { return is_extended_object(bytes, 0xd1baa1c7); }

bool is_plain_object(byte_view bytes) {
  if (!fits(bytes, 0, sizeof(file_header))) return false;
  const auto header = load<file_header>(bytes, 0);
  return (header.machine == x86_64 || header.machine == arm64) && header.optional_size == 0 &&
         header.section_count > 0;
}

}  // namespace

bool is_pe_or_coff(byte_view bytes) {
  return is_image(bytes) || is_plain_object(bytes) || is_big_object(bytes);
}

bool is_msvc_link_time_code(byte_view bytes) { return is_extended_object(bytes, 0x0cb3fe38); }

pe_file::pe_file(byte_view bytes) : is_object_(!is_image(bytes)) {
  constexpr std::string_view what = "a Windows header";
  if (is_big_object(bytes)) {
    const auto header = load<big_file_header>(bytes, 0, what);
    read_sections(bytes, sizeof header, header.section_count,
                  header.symbols + std::uint64_t{20} * header.symbol_count);
    return;
  }
  const std::uint64_t start = is_object_ ? 0 : load<std::uint32_t>(bytes, signature_pointer) + 4ULL;
  const auto header = load<file_header>(bytes, start, what);
  const byte_view optional = slice(bytes, start + sizeof header, header.optional_size, what);
  read_sections(bytes, start + sizeof header + optional.size(), header.section_count,
                header.symbols + std::uint64_t{18} * header.symbol_count);
  if (is_object_) return;
  is_library_ = (header.flags & library_flag) != 0;
  is_64_bit_ = load<std::uint16_t>(optional, 0, what) == 0x20b;
  base_ = is_64_bit_ ? load<std::uint64_t>(optional, 24, what)
                     : load<std::uint32_t>(optional, 28, what);
  const std::uint64_t import_directory = is_64_bit_ ? 120 : 104;
  if (fits(optional, import_directory, 4)) {
    imports_ = load<std::uint32_t>(optional, import_directory);
  }
}

void pe_file::read_sections(byte_view file, std::uint64_t table, std::uint64_t count,
                            std::uint64_t strings) {
  const byte_view headers = slice(file, table, count * sizeof(section_header), "the section table");
  std::uint64_t stored = 0;
  for (std::uint64_t at = 0; at < headers.size(); at += sizeof(section_header)) {
    const auto header = load<section_header>(headers, at);
    std::string_view name = c_string(headers.subspan(at, sizeof header.name));
    if (is_object_ && name.starts_with('/')) {
      std::uint32_t offset = 0;
      std::from_chars(name.data() + 1, name.data() + name.size(), offset);
      const byte_view rest = file.subspan(std::min<std::uint64_t>(strings + offset, file.size()));
      name = c_string(rest.first(std::min(rest.size(), longest_name)));
    }
    const byte_view bytes =
        header.offset == 0 ? byte_view{} : slice(file, header.offset, header.size, "a section");
    stored += bytes.size();
    if (stored > file.size()) throw input_error("damaged: its sections overlap");
    sections_.push_back({name, header.address, (header.flags & code_flag) != 0, bytes});
  }
  if (!is_object_) std::ranges::sort(sections_, {}, &pe_section::address);
}

byte_view pe_file::from_address(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(sections_, address, {}, &pe_section::address);
  if (after == sections_.begin() || address - after[-1].address >= after[-1].bytes.size()) {
    throw input_error("damaged: an import lies outside every section");
  }
  return after[-1].bytes.subspan(address - after[-1].address);
}

std::string_view pe_file::name_at(std::uint64_t address) const {
  const byte_view rest = from_address(address);
  return c_string(rest.first(std::min(rest.size(), longest_name)));
}

std::vector<std::string> pe_file::libraries() const {
  std::vector<std::string> names;
  if (imports_ == 0) return names;
  const byte_view table = from_address(imports_);
  for (std::uint64_t at = 0;; at += sizeof(import_header)) {
    const auto header = load<import_header>(table, at, "the import table");
    if (header.library == 0) return names;
    names.emplace_back(name_at(header.library));
  }
}

std::vector<std::string> pe_file::imports_from(std::string_view library) const {
  const std::vector<std::string> all = libraries();
  const auto found = std::ranges::find_if(all, [wanted = std::string(library)](const auto& name) {
    return strcasecmp(name.c_str(), wanted.c_str()) == 0;
  });
  std::vector<std::string> names;
  if (found == all.end()) return names;
  const auto header =
      load<import_header>(from_address(imports_),
                          static_cast<std::size_t>(found - all.begin()) * sizeof(import_header));
  const byte_view table = from_address(header.names == 0 ? header.addresses : header.names);
  const std::uint64_t width = is_64_bit_ ? 8 : 4;
  for (std::uint64_t at = 0;; at += width) {
    const auto entry = load<std::uint32_t>(table, at, "the import table");
    if (entry == 0) return names;
    const bool by_number = load<std::int8_t>(table, at + width - 1, "the import table") < 0;
    // A name follows a hint of two bytes.
    if (!by_number) names.emplace_back(name_at(entry + 2ULL));
  }
}

}  // namespace cbank::binary
