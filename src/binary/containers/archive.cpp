#include "binary/containers/archive.hpp"

#include <ar.h>

#include <charconv>
#include <climits>

namespace cbank::binary {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view a_member = "an archive member";

std::uint64_t number_at(std::string_view digits) {
  std::uint64_t number = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc{}) {
    throw input_error("damaged: an archive member's header");
  }
  return number;
}

/// GNU ends a name with a slash, and in the table with a newline. Windows and BSD use a NUL.
std::string_view name_at(std::string_view text) {
  text = text.substr(0, PATH_MAX);
  text = text.substr(0, text.find_first_of("\n\0"sv));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  return text.substr(0, text.size() - (text.ends_with('/') ? 1 : 0));
}

}  // namespace

bool is_thin_archive(byte_view bytes) { return as_text(bytes).starts_with("!<thin>\n"); }

bool is_archive(byte_view bytes) {
  return as_text(bytes).starts_with(ARMAG) || is_thin_archive(bytes);
}

void for_each_archive_member(byte_view bytes,
                             const std::function<void(std::string_view, byte_view)>& visit) {
  std::string_view long_names;
  for (std::uint64_t at = SARMAG; at < bytes.size(); at = round_up(at, 2)) {
    const auto header = load<ar_hdr>(bytes, at, a_member);
    if (std::string_view(header.ar_fmag, 2) != ARFMAG) {
      throw input_error("damaged: an archive member's header");
    }
    std::string_view name(header.ar_name, sizeof header.ar_name);
    const bool in_table = name[0] == '/' && name[1] >= '0' && name[1] <= '9';
    const bool special = name[0] == '/' && !in_table;
    const bool stored = special || !is_thin_archive(bytes);
    const std::uint64_t size = stored ? number_at({header.ar_size, sizeof header.ar_size}) : 0;
    byte_view contents = slice(bytes, at + sizeof header, size, a_member);
    at += sizeof header + size;

    if (name.starts_with("//")) long_names = as_text(contents);
    if (special) continue;
    if (in_table) {
      const std::uint64_t offset = number_at(name.substr(1));
      if (offset >= long_names.size()) throw input_error("damaged: an archive member's name");
      name = long_names.substr(offset);
    } else if (name.starts_with("#1/")) {
      name = as_text(slice(contents, 0, number_at(name.substr(3)), a_member));
      contents = contents.subspan(name.size());
    }
    if (!name.starts_with("__.SYMDEF")) visit(name_at(name), contents);
  }
}

}  // namespace cbank::binary
