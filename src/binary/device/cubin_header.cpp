#include "binary/device/cubin_header.hpp"

#include <algorithm>

#include "binary/containers/elf_file.hpp"

namespace cbank::binary {
namespace {

/// The table of section names, if all of it is in the front of a file. libelf would need the whole
/// file.
std::string_view section_names_in(byte_view front) {
  using namespace std::string_view_literals;
  const auto header = load<Elf64_Ehdr>(front, 0);
  const std::string_view text = as_text(front.subspan(sizeof header));
  // ptxas puts the section table last, and first the section names and the symbol names. Both
  // tables begin with the same text, so its second occurrence ends the first.
  if (constexpr auto opening = "\0.shstrtab\0"sv; text.starts_with(opening)) {
    const std::size_t end = find_text(text.substr(1), opening);
    return end == std::string_view::npos ? ""sv : text.substr(0, end);
  }
  const std::uint64_t row = sizeof(Elf64_Shdr) * header.e_shstrndx;
  if (!fits(front, header.e_shoff, row + sizeof(Elf64_Shdr))) return {};
  const auto table = load<Elf64_Shdr>(front, header.e_shoff + row);
  if (table.sh_type != SHT_STRTAB || !fits(front, table.sh_offset, table.sh_size)) return {};
  return as_text(front.subspan(table.sh_offset, table.sh_size));
}

/// CUDA 13 lists what the code needs of the GPU. Each entry is a format, a key and 16 bits, which
/// are a value or else the length of one that follows.
bool lists_specific_target(byte_view needs) {
  constexpr std::uint8_t sized_format = 4;
  constexpr std::uint8_t specific_key = 9;
  for (std::size_t at = 0; fits(needs, at, 4);) {
    const auto word = load<std::uint16_t>(needs, at + 2);
    if (needs[at + 1] == specific_key) return word != 0;
    at += needs[at] == sized_format ? 4U + word : 4U;
  }
  return false;
}

}  // namespace

bool is_cubin(byte_view bytes) {
  return is_elf(bytes) && bytes.size() >= sizeof(Elf32_Ehdr) &&
         load<std::uint16_t>(bytes, offsetof(Elf64_Ehdr, e_machine)) == EM_CUDA;
}

std::optional<bool> front_shows_variables(byte_view front, scope wanted) {
  const std::string_view names = section_names_in(front);
  if (names.empty()) return std::nullopt;
  return contains(names, ".nv.constant3") ||
         (wanted == scope::all_variables && contains(names, ".nv.global"));
}

void require_whole_cubin(const elf_file& cubin, byte_view bytes) {
  // Which part comes last differs between ptxas and nvlink, and with their versions. A table's
  // entry ends with an alignment, and code with an instruction. Neither is ever zero.
  const auto ends_in_zeros = [](byte_view part, std::size_t count) {
    return part.size() >= count &&
           as_text(part.last(count)).find_first_not_of('\0') == std::string_view::npos;
  };
  const GElf_Ehdr& header = cubin.header();
  const byte_view segments =
      slice(bytes, header.e_phoff, std::uint64_t{header.e_phnum} * header.e_phentsize,
            "the segment table");
  const bool zeroed =
      ends_in_zeros(segments, sizeof(Elf64_Xword)) ||
      cubin.sections().back().header.sh_addralign == 0 ||
      std::ranges::any_of(cubin.sections(), [&](const elf_section& section) {
        constexpr std::size_t instruction = 16;
        return section.name.starts_with(".text.") && ends_in_zeros(section.bytes, instruction);
      });
  if (zeroed) throw input_error("cut or damaged: the cubin ends in zeros");
}

void read_target(const elf_file& cubin, image& into) {
  const GElf_Ehdr& header = cubin.header();
  const bool newer = header.e_ident[EI_ABIVERSION] >= 8;
  into.architecture = (newer ? header.e_flags >> 8 : header.e_flags) & 0xff;
  const elf_section* needs = cubin.find(".nv.compat");
  const bool flagged = (header.e_flags & (newer ? 0x8U : 0x800U)) != 0;
  if (flagged || (needs != nullptr && lists_specific_target(needs->bytes))) into.suffix = 'a';
}

}  // namespace cbank::binary
