#include "check/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/text.hpp"
#include "symbols/names.hpp"

namespace cbank::check {

void locate(report::finding& finding, const binary::binary_file& file,
            const binary::source_line& line) {
  finding.binary = binary::label_of(file);
  if (!file.path.ends_with(".a")) finding.member = file.member;
  finding.where =
      line.known() ? report::location{line.file, line.line} : report::location{file.path};
}

void relate(report::finding& finding, const binary::source_line& line, std::string_view role) {
  if (!line.known() || (line.file == finding.where.file && line.line == finding.where.line)) return;
  finding.related.push_back({{line.file, line.line}, std::string(role)});
}

std::string name_of_host(std::string_view function) {
  return function.empty() ? "host code" : symbols::short_name(function);
}

void shorten(report::finding& finding, std::size_t total, std::string_view things) {
  if (total <= most_rows) return;
  finding.evidence.resize(std::min(finding.evidence.size(), most_rows - 1));
  finding.evidence.push_back(
      {fmt::format("and {} more {}", report::grouped(total - finding.evidence.size()), things)});
}

}  // namespace cbank::check
