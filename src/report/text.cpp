#include "report/text.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdlib>
#include <cwchar>

namespace cbank::report {
namespace {

bool is_plain_ascii(char byte) { return byte >= ' ' && byte <= '~'; }

bool is_harmless(wchar_t code) {
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool forbidden_in_xml = code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return !control && !reorders && !forbidden_in_xml;
}

bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

std::size_t width_of(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, is_plain_ascii)) return std::string(text);
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  std::string shown;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t code = 0;
    std::size_t length = std::mbrtowc(&code, text.data(), text.size(), &state);
    if (length <= text.size() && is_harmless(code)) {
      shown += text.substr(0, length);
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
      length = 1;
    }
    text.remove_prefix(length);
  }
  uselocale(previous);
  return shown;
}

std::string printable_lines(std::string_view text, std::string_view indent) {
  std::string shown;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    shown += printable(text.substr(0, end)) + '\n' + std::string(indent);
    text.remove_prefix(end + 1);
  }
  return shown + printable(text);
}

std::string clipped(std::string_view text, std::size_t width) {
  constexpr std::string_view gap = "...";
  std::string shown = printable(text);
  const std::size_t whole = width_of(shown);
  if (whole <= width) return shown;
  const auto offset_of = [&](std::size_t character) {
    std::size_t at = 0;
    while (at < shown.size() && (is_continuation(shown[at]) || character-- > 0)) ++at;
    return at;
  };
  const std::size_t kept = width - gap.size();
  return fmt::format("{}{}{}", shown.substr(0, offset_of(kept / 2)), gap,
                     shown.substr(offset_of(whole - (kept - kept / 2))));
}

std::string wrapped(std::string_view text, std::size_t start, std::string_view indent) {
  constexpr std::size_t line_width = 160;
  std::string lines;
  for (std::size_t column = start; !text.empty();) {
    const std::size_t end = std::min(text.find(' '), text.size());
    const std::string word = clipped(text.substr(0, end), line_width - indent.size());
    text.remove_prefix(std::min(end + 1, text.size()));
    if (!lines.empty()) {
      const bool fits = column + 1 + width_of(word) <= line_width;
      lines += fits ? " " : '\n' + std::string(indent);
      column = fits ? column + 1 : indent.size();
    }
    lines += word;
    column += width_of(word);
  }
  return lines;
}

std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", grouped(count), singular)
                        : fmt::format("{} {}", grouped(count), plural);
}

std::string grouped(std::uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string columns(const std::vector<std::vector<std::string>>& rows, std::string_view indent) {
  // One long template name must not push every other row off the screen.
  constexpr std::size_t widest_column = 48;
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      const std::size_t width = width_of(printable(row[i]));
      if (width <= widest_column) widths[i] = std::max(widths[i], width);
    }
  }
  std::string text;
  for (const auto& row : rows) {
    text += indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      text += cell;
      text.append(widths[i] - std::min(widths[i], width_of(cell)) + 3, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

palette palette::for_descriptor(int descriptor) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return {isatty(descriptor) == 1 && (refusal == nullptr || *refusal == '\0') &&
          (terminal == nullptr || std::string_view(terminal) != "dumb")};
}

std::string palette::operator()(tone shade, std::string_view text) const {
  static constexpr std::array codes{"1", "2", "1;31", "1;33", "32", "1;36"};
  if (!enabled) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(shade)), text);
}

}  // namespace cbank::report
