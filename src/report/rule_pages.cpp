#include "report/rule_pages.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "report/text.hpp"

namespace cbank::report {
namespace {

constexpr auto npos = std::string_view::npos;

constexpr std::pair<std::string_view, std::string_view> pages[] = {
#include "rule_pages.inc"
};

/// Calls `visit(line, is_code)`. A fence counts as code.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  for (bool fenced = false; !text.empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const bool is_fence = line.starts_with("```");
    visit(line, fenced || is_fence);
    fenced ^= is_fence;
  }
}

bool is_quoted(std::string_view line, std::size_t at) {
  return std::ranges::count(line.substr(0, at), '`') % 2 == 1;
}

std::string without_links(std::string line) {
  for (std::size_t close = 0; (close = line.find("](", close)) != npos; ++close) {
    std::size_t open = line.rfind('[', close);
    while (open != npos && open > 0 && is_quoted(line, open)) open = line.rfind('[', open - 1);
    const std::size_t end = line.find(')', close);
    if (open == npos || end == npos || is_quoted(line, close)) continue;
    line.erase(close, end + 1 - close).erase(open, 1);
  }
  return line;
}

std::string without_emphasis(std::string line) {
  for (std::size_t at = 0; (at = line.find("**", at)) != npos; ++at) {
    if (!is_quoted(line, at)) line.erase(at, 2);
  }
  return line;
}

std::vector<std::string> cells_of(std::string_view row) {
  std::vector<std::string> cells;
  row = row.substr(1, row.rfind('|'));
  for (std::size_t end = 0; (end = row.find(" |")) != npos; row.remove_prefix(end + 2)) {
    cells.emplace_back(row.substr(1, end == 0 ? 0 : end - 1));
  }
  return cells;
}

}  // namespace

std::string markdown_page(std::string_view rule) {
  const auto* page = std::ranges::find(pages, rule, [](const auto& named) { return named.first; });
  std::string text;
  if (page == std::end(pages)) return text;
  for_each_line(page->second, [&](std::string_view line, bool is_code) {
    text += (is_code ? std::string(line) : without_links(std::string(line))) + '\n';
  });
  return text;
}

std::string plain_page(std::string_view rule) {
  std::string text;
  std::vector<std::vector<std::string>> table;
  for_each_line(markdown_page(rule), [&](std::string_view line, bool is_code) {
    if (!is_code && line.starts_with('|')) {
      if (!line.starts_with("|-")) table.push_back(cells_of(without_emphasis(std::string(line))));
      return;
    }
    text += columns(std::exchange(table, {}), "  ");
    if (line.starts_with("```") || line.starts_with("<!--")) return;
    if (is_code) {
      text.append(line.empty() ? "" : "    ").append(line);
    } else {
      if (line.starts_with('#')) line.remove_prefix(line.find(' ') + 1);
      text += without_emphasis(std::string(line));
    }
    text += '\n';
  });
  return text + columns(table, "  ");
}

}  // namespace cbank::report
