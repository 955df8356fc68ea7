#include "binary/device/line_table.hpp"

#include <filesystem>

namespace cbank::binary {

const line_table::file* line_table::file_named(std::string_view path) {
  auto found = files_.find(path);
  if (found == files_.end()) {
    const std::string normal = std::filesystem::path(path).lexically_normal();
    found = files_.emplace(path, file{normal, is_toolkit_header(normal)}).first;
  }
  return &found->second;
}

void line_table::add(code_site first, line source) {
  functions_[first.function][first.instruction] = source;
}

source_line line_table::at(code_site site) const {
  const auto rows = functions_.find(site.function);
  if (rows == functions_.end()) return {};
  const auto next = rows->second.upper_bound(site.instruction);
  if (next == rows->second.begin()) return {};
  const line& found = std::prev(next)->second;
  if (found.in == nullptr || found.number == 0) return {};
  return {found.in->path, found.number};
}

bool is_toolkit_header(std::string_view path) {
  if (path.starts_with("/usr/include/") || path.starts_with("/usr/lib/")) return true;
  const std::size_t include = path.rfind("/include/");
  if (include == std::string_view::npos) return false;
  const std::string_view root = path.substr(0, include);
  const std::string_view folder = root.substr(root.rfind('/') + 1);
  // targets/x86_64-linux, /usr/local/cuda-13.0, and the wheels' nvidia/cu13 or nvidia/cuda_runtime.
  return root.ends_with("/targets/" + std::string(folder)) || folder == "cuda" ||
         folder.starts_with("cuda-1") || root.ends_with("/nvidia/" + std::string(folder));
}

}  // namespace cbank::binary
