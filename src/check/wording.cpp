#include "check/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/text.hpp"
#include "symbols/names.hpp"

namespace cbank::check {

void locate(report::finding& one, const binary::binary_file& file,
            const binary::source_line& line) {
  one.binary = binary::label_of(file);
  if (!file.path.ends_with(".a")) one.member = file.member;
  one.where = line.known() ? report::location{line.file, line.line} : report::location{file.path};
}

void relate(report::finding& one, const binary::source_line& line, std::string_view role) {
  if (!line.known() || (line.file == one.where.file && line.line == one.where.line)) return;
  one.related.push_back({{line.file, line.line}, std::string(role)});
}

std::string name_of_host(std::string_view function) {
  return function.empty() ? "host code" : symbols::short_name(function);
}

void shorten(report::finding& one, std::size_t total, std::string_view things) {
  if (total <= most_rows) return;
  one.evidence.resize(std::min(one.evidence.size(), most_rows - 1));
  one.evidence.push_back(
      {fmt::format("and {} more {}", report::grouped(total - one.evidence.size()), things)});
}

}  // namespace cbank::check
