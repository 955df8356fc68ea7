// Each bank is drawn twice: a thin gauge against the 64 KiB, and below it the used part at full
// width, so that small constants can be seen. Pointing at a constant shows its name and place.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/listing.hpp"
#include "symbols/names.hpp"

namespace cbank::cli {
namespace {

using report::grouped;

constexpr double margin = 20;
constexpr double map_width = 920;
constexpr double heading_height = 32;
constexpr double row_height = 70;
constexpr double character_width = 7.3;

std::string xml(std::string_view text) {
  std::string escaped;
  for (const char character : report::printable(text)) {
    const bool special = character == '&' || character == '<' || character == '>';
    escaped += special ? fmt::format("&#{};", int{character}) : std::string(1, character);
  }
  return escaped;
}

std::string box(double x, double y, double width, double height, std::string_view fill,
                std::string_view tip = {}) {
  return fmt::format(R"(<rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" fill="{}">{}</rect>)"
                     "\n",
                     margin + x, y, std::max(width, 1.0), height, fill,
                     tip.empty() ? "" : "<title>" + xml(tip) + "</title>");
}

std::string label(double x, double y, std::string_view text, std::string_view attributes = {}) {
  return fmt::format(R"(<text x="{:.2f}" y="{}"{}>{}</text>)"
                     "\n",
                     margin + x, y, attributes, xml(text));
}

std::string draw_bank(const bank_row& row, double top) {
  static constexpr std::array fills{"#9ecae9", "#ffbf79", "#88d27a", "#ff9d98",
                                    "#d6a5c9", "#f2cf5b", "#83bcb6"};
  constexpr std::string_view empty = "#e6e6e6";
  const auto bytes = static_cast<double>(row.code->bank_bytes);
  const double share = bytes / binary::bank_capacity;
  std::string svg =
      label(0, top + 12,
            fmt::format("{}  ({})", label_of(*row.file, *row.home), row.architectures)) +
      label(map_width, top + 12,
            fmt::format("{} bytes, {:.1f}% of the constant bank", grouped(row.code->bank_bytes),
                        100 * share),
            R"( text-anchor="end")") +
      box(0, top + 18, map_width, 5, empty) +
      box(0, top + 18, map_width * std::min(share, 1.0), 5, share >= 0.9 ? "#d62728" : "#444444") +
      box(0, top + 27, map_width, 26, empty, "padding or slack");
  std::size_t drawn = 0;
  for (const binary::variable& variable : row.code->variables) {
    if (!variable.in_bank()) continue;
    const std::string name = symbols::source_name(variable.symbol);
    const double x = map_width * static_cast<double>(variable.offset) / bytes;
    const double width = map_width * static_cast<double>(variable.size) / bytes;
    svg += box(x, top + 27, width, 26, fills.at(drawn++ % fills.size()),
               fmt::format("{}: {} at offset {}", name, report::counted(variable.size, "byte"),
                           grouped(variable.offset)));
    if (static_cast<double>(name.size() + 1) * character_width < width) {
      svg += label(x + 4, top + 44, name, R"( pointer-events="none")");
    }
  }
  return svg;
}

}  // namespace

std::string bank_map_svg(std::span<const binary::binary_file> files, std::size_t most) {
  std::string body;
  double top = margin;
  const auto add_line = [&](const std::string& text, std::string_view attributes) {
    body += label(0, top + 14, text, attributes);
    top += heading_height;
  };
  for (const auto& [heading, run] : listed_files(files)) {
    const std::vector<bank_row> rows = bank_rows(run);
    add_line(heading + (rows.empty() ? ": no known constants" : ""),
             R"( font-weight="bold" font-size="14")");
    for (const bank_row& row : std::span(rows).first(std::min(rows.size(), most))) {
      body += draw_bank(row, top);
      top += row_height;
    }
    if (rows.size() > most) {
      add_line(fmt::format("and {} more constant banks", grouped(rows.size() - most)), "");
    }
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="monospace" font-size="12">)"
      "\n"
      R"(<rect width="100%" height="100%" fill="white"/>)"
      "\n{2}</svg>\n",
      map_width + 2 * margin, top + margin / 2, body);
}

}  // namespace cbank::cli
