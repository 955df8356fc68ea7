#include "binary/image.hpp"

namespace cbank::binary {

std::string architecture_name(const image& code) {
  std::string name = "sm_";
  if (code.kind != image_kind::cubin) name = code.kind == image_kind::ptx ? "compute_" : "lto_";
  name += std::to_string(code.architecture);
  if (code.suffix != '\0') name += code.suffix;
  return name;
}

}  // namespace cbank::binary
