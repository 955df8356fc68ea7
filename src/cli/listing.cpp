#include "cli/listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace cbank::cli {
namespace {

std::vector<bank_row> rows_of(const binary::binary_file& file, const binary::module& home) {
  std::vector<const binary::image*> images;
  for (const binary::image& code : home.images) {
    if (code.bank_bytes > 0) images.push_back(&code);
  }
  std::ranges::sort(images, {},
                    [](const auto* code) { return std::pair(code->kind, code->architecture); });
  // By size and number of constants, the fullest first.
  std::map<std::pair<std::uint64_t, std::size_t>, std::vector<const binary::image*>, std::greater<>>
      alike;
  for (const binary::image* code : images) {
    alike[{code->bank_bytes, code->variables.size()}].push_back(code);
  }
  std::vector<bank_row> rows;
  for (const auto& [key, same] : alike) {
    std::vector<std::string> names;
    for (const binary::image* code : same) names.push_back(architecture_name(*code));
    rows.push_back({&file, &home, same.front(), describe_architectures(names)});
  }
  return rows;
}

bool is_linked(const binary::binary_file& file) {
  return file.kind == binary::file_kind::executable ||
         file.kind == binary::file_kind::shared_library;
}

/// For the member "lib/libsim.a(amp.o)" of a wheel, the label of that archive.
std::string enclosing_label(const binary::binary_file& file) {
  std::string member = file.member;
  const std::size_t open = member.ends_with(')') ? member.rfind('(') : std::string::npos;
  if (open == std::string::npos) return file.path;
  member.erase(open, member.find(')', open) + 1 - open);
  return label_of(binary::binary_file{.path = file.path, .member = member});
}

}  // namespace

std::vector<listed_file> listed_files(std::span<const binary::binary_file> files) {
  std::vector<listed_file> all;
  for (const binary::binary_file& file : files) {
    std::string label = is_linked(file) ? label_of(file) : enclosing_label(file);
    if (all.empty() || all.back().label != label) all.push_back({std::move(label), {&file, 0}});
    all.back().parts = {all.back().parts.data(), &file + 1};
  }
  return all;
}

std::string left_out(std::size_t total, std::size_t most, std::string_view things) {
  if (total <= most) return {};
  return fmt::format("  and {} more {}; --all shows them\n", report::grouped(total - most), things);
}

std::vector<bank_row> bank_rows(std::span<const binary::binary_file> files) {
  std::multimap<std::uint64_t, std::vector<bank_row>, std::greater<>> by_size;
  for (const binary::binary_file& file : files) {
    for (const binary::module& home : file.modules) {
      std::vector<bank_row> rows = rows_of(file, home);
      const std::uint64_t bytes = rows.empty() ? 0 : rows.front().code->bank_bytes;
      by_size.emplace(bytes, std::move(rows));
    }
  }
  std::vector<bank_row> all;
  for (const auto& [bytes, rows] : by_size) all.insert(all.end(), rows.begin(), rows.end());
  return all;
}

std::string describe_architectures(const std::vector<std::string>& names) {
  if (names.size() <= 3) return fmt::to_string(fmt::join(names, " "));
  return fmt::format("{} to {} ({})", names.front(), names.back(), names.size());
}

}  // namespace cbank::cli
