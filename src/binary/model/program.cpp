#include "binary/model/program.hpp"

namespace cbank::binary {

std::string label_of(const binary_file& file) {
  return file.member.empty() ? file.path : file.path + '(' + file.member + ')';
}

std::string label_of(const binary_file& file, const module& part) {
  if (!part.source.empty()) return part.source;
  std::string kind = part.device_link ? "device link" : "module";
  if (part.device_link && file.modules.size() == 1) return kind;
  return kind + ' ' + std::to_string(&part - file.modules.data() + 1);
}

std::vector<std::span<const binary_file>> by_path(std::span<const binary_file> files) {
  std::vector<std::span<const binary_file>> runs;
  while (!files.empty()) {
    std::size_t length = 1;
    while (length < files.size() && files[length].path == files[0].path) ++length;
    runs.push_back(files.first(length));
    files = files.subspan(length);
  }
  return runs;
}

std::uint64_t slack_bytes(const module& part, const image& code) {
  return part.device_link ? code.bank_bytes - live_bytes(code) : 0;
}

}  // namespace cbank::binary
