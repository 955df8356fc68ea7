#include "binary/program.hpp"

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

}  // namespace cbank::binary
