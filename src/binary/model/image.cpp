#include "binary/model/image.hpp"

#include <algorithm>

#include "binary/bytes.hpp"

namespace cbank::binary {

std::uint64_t live_bytes(const image& code) {
  std::vector<const variable*> constants;
  for (const variable& variable : code.variables) {
    if (variable.in_bank()) constants.push_back(&variable);
  }
  std::ranges::sort(constants, {}, &variable::offset);
  std::uint64_t bytes = 0;
  for (const variable* variable : constants)
    bytes = round_up(bytes, variable->alignment) + variable->size;
  return std::min(bytes, code.bank_bytes);
}

std::string architecture_name(const image& code) {
  std::string name = "sm_";
  if (code.kind == image_kind::ptx) name = "compute_";
  if (code.kind == image_kind::lto_ir) name = "lto_";
  if (code.kind == image_kind::tile_ir) name = "tile_";
  name += std::to_string(code.architecture);
  if (code.suffix != '\0') name += code.suffix;
  return name;
}

}  // namespace cbank::binary
