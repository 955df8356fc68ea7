#include "report/source_files.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace cbank::report {

namespace fs = std::filesystem;

void source_files::read(const std::string& path) {
  constexpr std::uintmax_t largest = std::uintmax_t{16} << 20;
  constexpr std::size_t most_lines = 1'000'000;
  path_ = path;
  lines_.clear();
  // This fails for a device or a pipe, and gives 0 for the endless files of /proc.
  std::error_code problem;
  const std::uintmax_t size = fs::file_size(path, problem);
  if (problem || size == 0 || size > largest) return;
  std::string contents(size, '\0');
  std::ifstream in(path, std::ios::binary);
  in.read(contents.data(), static_cast<std::streamsize>(size));
  std::string_view text(contents.data(), static_cast<std::size_t>(in.gcount()));
  if (text.find('\0') != std::string_view::npos) return;
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  while (!text.empty() && lines_.size() < most_lines) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines_.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

std::string source_files::line(const location& where) {
  if (where.line == 0) return {};
  if (where.file != path_) read(where.file);
  if (where.line > lines_.size()) return {};
  std::string code = lines_[where.line - 1];
  std::ranges::replace(code, '\t', ' ');
  code.erase(code.find_last_not_of(" \r") + 1);
  return code.erase(0, code.find_first_not_of(' '));
}

std::string nearby_path(const std::string& path) {
  if (!path.starts_with('/')) return path;
  std::error_code ignored;
  const fs::path here = fs::current_path(ignored);
  const fs::path relative = fs::path(path).lexically_normal().lexically_relative(here);
  const bool beneath = !relative.empty() && *relative.begin() != ".." && here.has_relative_path();
  return beneath ? relative.string() : path;
}

}  // namespace cbank::report
