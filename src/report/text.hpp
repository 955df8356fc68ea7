// Text for a terminal: safe names, counts, columns and colours.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cbank::report {

/// Makes a name from a binary safe to show. Control characters, direction overrides and bytes that
/// are not UTF-8 become `\xNN`.
std::string printable(std::string_view text);

/// Printable text that keeps its line breaks. Each line but the first follows `indent`.
std::string printable_lines(std::string_view text, std::string_view indent);

/// Printable text of at most `width` characters. Its middle is dropped, since both ends of a path
/// or of a sentence matter.
std::string clipped(std::string_view text, std::size_t width);

/// Printable text broken at spaces into lines of about 160 characters. The first follows `start`
/// characters, and the others follow `indent`. Only a word that fills a line is clipped.
std::string wrapped(std::string_view text, std::size_t start, std::string_view indent);

/// "1 copy", "2 copies". The plural defaults to the singular and an s.
std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural = {});

/// "65,536".
std::string grouped(std::uint64_t number);

/// Lines of printable cells in aligned columns, each line after `indent`.
std::string columns(const std::vector<std::vector<std::string>>& rows, std::string_view indent);

enum class tone { strong, faint, red, yellow, green, cyan };

/// Wraps text in terminal colours, or leaves it alone.
struct palette {
  bool enabled = false;

  /// Colour only for a terminal, and never under NO_COLOR.
  static palette for_descriptor(int descriptor);

  std::string operator()(tone shade, std::string_view text) const;
};

}  // namespace cbank::report
