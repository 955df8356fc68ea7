#include "runtime/base/library_pins.hpp"

#include <dlfcn.h>

#include "runtime/base/libraries.hpp"

namespace cbank::runtime {

library_pins::library_pins(std::vector<const void*> addresses) {
  const std::vector<std::string> paths = libraries_holding(std::move(addresses));
  handles_.reserve(paths.size());
  for (const std::string& path : paths) {
    if (void* const handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
      handles_.push_back(handle);
    }
  }
}

library_pins::~library_pins() {
  for (void* const handle : handles_) dlclose(handle);
}

}  // namespace cbank::runtime
