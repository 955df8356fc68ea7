// Where each module's code came from. Only the call that loaded it tells.
#pragma once

#include <cuda.h>

#include <string>
#include <unordered_map>

#include "watch/inject/binaries.hpp"

namespace cbank::watch {

class module_sources {
 public:
  explicit module_sources(binaries& mapped) : binaries_(mapped) {}

  /// `code` is null for a library from a file.
  void add_library(CUlibrary library, const void* code) {
    binaries_.refresh();
    const std::string home = binaries_.place_of(reinterpret_cast<std::uintptr_t>(code)).object;
    libraries_[library] = {.object = home, .run_time = home.empty()};
  }
  void mark_bank(CUlibrary library) { libraries_[library].bank = true; }
  void end(CUlibrary library) { libraries_.erase(library); }

  void add_module(CUmodule module) { modules_[module] = {.run_time = true}; }
  void add_module(CUmodule module, CUlibrary library) { modules_[module] = libraries_[library]; }
  void end(CUmodule module) { modules_.erase(module); }

  [[nodiscard]] module_source of(CUmodule module) const {
    const auto found = modules_.find(module);
    return found != modules_.end() ? found->second : module_source{};
  }

 private:
  binaries& binaries_;
  std::unordered_map<CUlibrary, module_source> libraries_;
  std::unordered_map<CUmodule, module_source> modules_;
};

}  // namespace cbank::watch
