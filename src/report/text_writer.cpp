// Findings as a compiler would print them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "report/advice/advice.hpp"
#include "report/source_files.hpp"
#include "report/writers.hpp"

namespace cbank::report {
namespace {

tone tone_of(severity level) {
  if (level == severity::error) return tone::red;
  return level == severity::warning ? tone::yellow : tone::cyan;
}

constexpr std::size_t longest_line = 200;
constexpr std::size_t longest_cell = 100;

std::string describe_place(const location& where, std::string_view role, source_files& sources,
                           palette paint) {
  std::string text = fmt::format("  {} {}", paint(tone::faint, "-->"),
                                 clipped(nearby_path(where.file), longest_line));
  if (where.line != 0) text += fmt::format(":{}", where.line);
  if (!role.empty()) text += fmt::format(": {}", clipped(role, longest_cell));
  text += '\n';
  if (const std::string code = sources.line(where); !code.empty()) {
    text += fmt::format("  {} {}\n", paint(tone::faint, fmt::format("{:>2} |", where.line)),
                        clipped(code, longest_cell + longest_cell / 2));
  }
  return text;
}

std::string describe_places(const finding& found, source_files& sources, palette paint) {
  constexpr std::size_t most_copies = 3;
  std::string text;
  const bool in_source = found.where.line != 0;
  if (!found.where.file.empty()) {
    const location shown = in_source || found.binary.empty() ? found.where : location{found.binary};
    text += describe_place(shown, "", sources, paint);
  }
  for (const auto& [where, role] : found.related)
    text += describe_place(where, role, sources, paint);
  if (in_source && !found.binary.empty()) {
    text += fmt::format("  in {}\n", clipped(nearby_path(found.binary), longest_line));
  }
  for (std::size_t i = 0; i < std::min(found.also_in.size(), most_copies); ++i) {
    const bool more = i + 1 == most_copies && found.also_in.size() > most_copies;
    text +=
        fmt::format("  also in {}{}\n", clipped(nearby_path(found.also_in[i]), longest_line),
                    more ? fmt::format(" and {} more", found.also_in.size() - most_copies) : "");
  }
  return text;
}

/// A cause or a fix that `previous` has just given is not spelt out again.
std::string describe(const finding& found, const advice& help, const advice& previous,
                     source_files& sources, palette paint) {
  std::string text = fmt::format(
      "{}: {}",
      paint(tone_of(found.level), fmt::format("{}[{}]", name_of(found.level), name_of(found.rule))),
      paint(tone::strong, clipped(found.message, longest_line)));
  if (found.count > 1) text += fmt::format(" ({} times)", grouped(found.count));
  text += '\n' + describe_places(found, sources, paint);
  std::vector<std::vector<std::string>> rows = found.evidence;
  for (auto& row : rows) {
    for (std::string& cell : row)
      cell = clipped(cell, row.size() == 1 ? longest_line : longest_cell);
  }
  text += columns(rows, "  ");
  const bool same_cause = help.cause == previous.cause;
  if (!help.cause.empty() && !same_cause)
    text += fmt::format("  {}\n", wrapped(help.cause, 2, "  "));
  // A fix may be code to paste, so it is neither clipped nor broken anew.
  if (!help.fix.empty()) {
    const bool same_fix = same_cause && help.fix == previous.fix;
    text += fmt::format("  {} {}\n", paint(tone::green, "fix:"),
                        same_fix ? "as above" : printable_lines(help.fix, "       "));
  }
  return text;
}

/// Errors are always shown in full.
bool are_alike(const finding& first, const finding& other) {
  return first.level != severity::error && first.level == other.level && first.rule == other.rule &&
         first.facts.why == other.facts.why && first.binary == other.binary;
}

constexpr std::size_t fewest_folded = 3;

/// Sums up similar findings, with one line for each of the first few.
std::string fold(std::span<const finding> alike, palette paint) {
  constexpr std::size_t most_lines = 4;
  std::string text = paint(tone::faint, fmt::format("  {} like it, which --all shows in full:",
                                                    counted(alike.size(), "more", "more")));
  for (const finding& found : alike.first(std::min(alike.size(), most_lines)))
    text += "\n    " + clipped(found.message, longest_cell + longest_cell / 2);
  return text + (alike.size() > most_lines ? "\n    ...\n" : "\n");
}

std::string tally(const results& all) {
  std::vector<std::string> parts;
  for (const severity level : {severity::error, severity::warning, severity::note}) {
    const auto count = std::ranges::count(all.findings, level, &finding::level);
    if (count > 0) parts.push_back(counted(static_cast<std::uint64_t>(count), name_of(level)));
  }
  if (!all.failures.empty()) parts.push_back(counted(all.failures.size(), "failure"));
  std::string text = parts.empty() ? "no findings" : fmt::to_string(fmt::join(parts, ", "));
  if (!all.unchecked.empty()) {
    text += printable(fmt::format("; not checked: {}", fmt::join(all.unchecked, ", ")));
  }
  return text;
}

}  // namespace

std::string to_text(const results& all, text_style style) {
  std::string text;
  source_files sources;
  const std::vector<cure> cures = cures_of(all);
  advice previous;
  for (std::span rest(all.findings); !rest.empty();) {
    const finding& first = rest.front();
    rest = rest.subspan(1);
    const advice help = advise(first, cures);
    text += describe(first, help, std::exchange(previous, help), sources, style.paint);
    const auto is_alike = [&](const finding& other) {
      return !style.shows_all && are_alike(first, other);
    };
    const auto alike =
        static_cast<std::size_t>(std::ranges::find_if_not(rest, is_alike) - rest.begin());
    if (alike >= fewest_folded) {
      text += fold(rest.first(alike), style.paint);
      rest = rest.subspan(alike);
    }
    text += '\n';
  }
  for (const cure& binary_cure : cures) {
    const std::string lines = printable_lines(describe(binary_cure), "");
    const std::size_t heading = lines.find('\n');
    text += style.paint(tone::green, lines.substr(0, heading)) + lines.substr(heading) + "\n\n";
  }
  for (const std::string& remark : all.remarks) text += clipped(remark, 2 * longest_line) + '\n';
  return text + tally(all) + '\n';
}

std::string render(const results& all, format form, text_style style) {
  if (form == format::text) return to_text(all, style);
  return form == format::json ? to_json(all) : to_sarif(all);
}

}  // namespace cbank::report
