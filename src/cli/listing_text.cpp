// `cbank ls` as text: for each binary, its banks and then its constants.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "cli/listing.hpp"
#include "symbols/names.hpp"

namespace cbank::cli {
namespace {

using report::counted;
using report::grouped;
using report::tone;
using table = std::vector<std::vector<std::string>>;

std::string bar(std::uint64_t bytes, report::palette paint) {
  constexpr std::uint64_t cells = 20;
  static constexpr std::array partial{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const std::uint64_t eighths =
      std::clamp<std::uint64_t>(bytes * cells * 8 / binary::bank_capacity, 1, cells * 8);
  std::string full;
  std::string rest;
  for (std::uint64_t i = 0; i < eighths / 8; ++i) full += "█";
  for (std::uint64_t i = (eighths + 7) / 8; i < cells; ++i) rest += "·";
  const std::uint64_t percent = bytes * 100 / binary::bank_capacity;
  const tone warm = percent >= 90 ? tone::red : tone::yellow;
  return paint(percent >= 70 ? warm : tone::green, full + partial.at(eighths % 8)) +
         paint(tone::faint, rest);
}

std::string describe_banks(const std::vector<bank_row>& banks, std::size_t most,
                           report::palette paint) {
  std::string text;
  table rows;
  for (std::size_t i = 0; i < std::min(banks.size(), most); ++i) {
    const bank_row& row = banks[i];
    const std::uint64_t bytes = row.code->bank_bytes;
    const std::uint64_t slack = slack_bytes(*row.home, *row.code);
    const bool continues = i > 0 && banks[i - 1].home == row.home;
    rows.push_back({fmt::format("{:>6} B {:>5.1f}%", grouped(bytes),
                                100.0 * static_cast<double>(bytes) / binary::bank_capacity),
                    continues ? "" : report::clipped(label_of(*row.file, *row.home), 64),
                    row.architectures, slack == 0 ? "" : grouped(slack) + " B of it slack"});
  }
  // The bars go in afterwards, since a table's cells may not hold colours.
  const std::string lines = report::columns(rows, " ");
  for (std::size_t i = 0, start = 0; i < rows.size(); ++i) {
    const std::size_t end = lines.find('\n', start) + 1;
    text += "  " + bar(banks[i].code->bank_bytes, paint) + lines.substr(start, end - start);
    start = end;
  }
  return text + left_out(banks.size(), most, "constant banks");
}

/// What a listing cannot show.
std::string describe_gaps(std::span<const binary::binary_file> files) {
  std::set<std::string> unread;
  for (const binary::binary_file& file : files) {
    if (!file.opaque_content.empty()) unread.insert(file.opaque_content);
    if (file.loads_modules) unread.insert("modules loaded at run time");
    for (const binary::module& home : file.modules) {
      for (const binary::image& code : home.images) {
        if (code.code_read) continue;
        const bool sized = code.kind == binary::image_kind::cubin;
        unread.insert((sized ? "readers on " : "") + architecture_name(code));
      }
    }
  }
  return unread.empty() ? "" : fmt::format("  not analysed: {}\n", fmt::join(unread, ", "));
}

bool holds_only_the_toolkits(const bank_row& row) {
  return std::ranges::all_of(row.code->variables, [](const binary::variable& variable) {
    return !variable.in_bank() || symbols::is_toolkit_variable(variable.symbol);
  });
}

std::string heading(const std::string& label, report::palette paint) {
  return paint(tone::strong, report::clipped(label, 200));
}

/// Empty for a file without CUDA code.
std::string describe_file(const listed_file& file, std::size_t most, report::palette paint) {
  std::size_t modules = 0;
  for (const binary::binary_file& part : file.parts) modules += part.modules.size();
  const std::string name = heading(file.label, paint);
  const std::string gaps = describe_gaps(file.parts);
  if (modules == 0) return gaps.empty() ? "" : name + '\n' + gaps;

  std::vector<bank_row> banks = bank_rows(file.parts);
  const bool hides = most == usual_rows && std::erase_if(banks, holds_only_the_toolkits) > 0;
  std::set<const binary::module*> occupied;
  for (const bank_row& row : banks) occupied.insert(row.home);
  std::string text =
      fmt::format("{}: {}constants in {} of {}{}\n", name, gaps.empty() ? "" : "known ",
                  grouped(occupied.size()), counted(modules, "module"),
                  hides ? ", apart from the toolkit's" : "");
  if (!banks.empty()) text += describe_banks(banks, most, paint) + constants_text(file.parts, most);
  return text + gaps;
}

}  // namespace

std::string listing_text(std::span<const binary::binary_file> files, std::size_t most,
                         report::palette paint) {
  std::string text;
  bool after_several_lines = false;
  const auto add = [&](const std::string& section) {
    const bool several_lines = std::ranges::count(section, '\n') > 1;
    if (!text.empty() && (after_several_lines || several_lines)) text += '\n';
    after_several_lines = several_lines;
    text += section;
  };
  std::vector<std::string> plain;
  for (const listed_file& file : listed_files(files)) {
    const std::string section = describe_file(file, most, paint);
    section.empty() ? plain.push_back(file.label) : add(section);
  }
  if (text.empty() && by_path(files).size() == 1) plain = {files.front().path};
  if (plain.size() == 1) add(heading(plain.front(), paint) + " has no CUDA code\n");
  if (plain.size() > 1) add(grouped(plain.size()) + " files have no CUDA code\n");
  return text;
}

}  // namespace cbank::cli
