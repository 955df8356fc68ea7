#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "check/rules.hpp"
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

std::string left_out(std::size_t total, std::size_t most, std::string_view things) {
  return total <= most
             ? ""
             : fmt::format("  and {} more {}; --all shows them\n", grouped(total - most), things);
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
                    continues ? "" : label_of(*row.file, *row.home), row.architectures,
                    slack == 0 ? "" : grouped(slack) + " B of it slack"});
  }
  // The bars go in afterwards, since a table's cells may not hold colours.
  const std::string lines = report::columns(rows, " ");
  for (std::size_t i = 0, start = 0; i < rows.size(); ++i) {
    const std::size_t end = lines.find('\n', start) + 1;
    text += "  " + bar(banks[i].code->bank_bytes, paint) + lines.substr(start, end - start);
    start = end;
  }
  return text + left_out(banks.size(), most, "banks");
}

struct constant_row {
  const check::named_copies* group;
  std::uint64_t size = 0;
  std::size_t copies = 0;
};

std::string clipped(const std::string& text, std::size_t most) {
  constexpr std::size_t longest = 72;
  return most == usual_rows && text.size() > longest ? text.substr(0, longest - 3) + "..." : text;
}

std::string describe_readers(const check::named_copies& group, std::size_t most) {
  std::set<std::string_view> sure;
  std::set<std::string_view> possible;
  for (const check::copy& one : group.copies) {
    for (const check::reader& by : one.readers) {
      (by.read > binary::certainty::possible ? sure : possible).insert(by.kernel);
    }
  }
  const auto& kernels = sure.empty() ? possible : sure;
  if (kernels.empty()) {
    return std::ranges::any_of(group.copies, &check::copy::may_be_read) ? "none known" : "none";
  }
  std::vector<std::string> names;
  for (const std::string_view kernel : kernels) {
    if (most == usual_rows && !names.empty()) break;
    names.push_back(clipped(symbols::source_name(kernel), most));
  }
  const std::size_t others = kernels.size() - names.size();
  return fmt::format("{}{}{}", sure.empty() ? "perhaps " : "", fmt::join(names, "; "),
                     others == 0 ? "" : fmt::format(" and {} more", grouped(others)));
}

std::string describe_constants(check::file_list files, std::size_t most) {
  const std::vector<check::named_copies> groups = check::collect_copies(files);
  std::vector<constant_row> constants;
  for (const check::named_copies& group : groups) {
    constant_row row{&group};
    for (const check::copy& one : group.copies) {
      if (!one.declared.in_bank()) continue;
      row.size = std::max(row.size, one.declared.size);
      ++row.copies;
    }
    if (row.copies > 0) constants.push_back(row);
  }
  std::ranges::sort(constants, [](const constant_row& a, const constant_row& b) {
    return std::tie(b.size, a.group->name) < std::tie(a.size, b.group->name);
  });
  table rows{{" bytes", "copies", "constant", "readers"}};
  for (const constant_row& row : std::span(constants).first(std::min(constants.size(), most))) {
    rows.push_back({fmt::format("{:>6}", grouped(row.size)),
                    fmt::format("{:>6}", grouped(row.copies)), clipped(row.group->name, most),
                    describe_readers(*row.group, most)});
  }
  return report::columns(rows, "  ") + left_out(constants.size(), most, "constants");
}

/// What a listing cannot show. Host code plays no part in one.
std::string describe_gaps(check::file_list files) {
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

std::string describe_file(check::file_list files, std::size_t most, report::palette paint) {
  std::size_t modules = 0;
  for (const binary::binary_file& file : files) modules += file.modules.size();
  const std::string name = paint(tone::strong, report::printable(files.front().path));
  const std::string gaps = describe_gaps(files);
  if (modules == 0) return gaps.empty() ? name + " has no CUDA code\n" : name + '\n' + gaps;

  const std::vector<bank_row> banks = bank_rows(files);
  std::set<const binary::module*> occupied;
  for (const bank_row& row : banks) occupied.insert(row.home);
  std::string text =
      fmt::format("{}: {}constants in {} of {}\n", name, gaps.empty() ? "" : "known ",
                  grouped(occupied.size()), counted(modules, "module"));
  if (!banks.empty()) {
    text += describe_banks(banks, most, paint) + '\n' + describe_constants(files, most);
  }
  return text + gaps;
}

}  // namespace

std::string listing_text(std::span<const binary::binary_file> files, std::size_t most,
                         report::palette paint) {
  std::string text;
  bool spacious = false;
  for (const check::file_list run : by_path(files)) {
    const std::string next = describe_file(run, most, paint);
    const bool several_lines = std::ranges::count(next, '\n') > 1;
    if (!text.empty() && (spacious || several_lines)) text += '\n';
    spacious = several_lines;
    text += next;
  }
  return text;
}

}  // namespace cbank::cli
