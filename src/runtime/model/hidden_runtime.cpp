// Takes the place of other_runtimes.cpp in libcbank.a. A name there means one constant in its
// binary alone, so this runtime looks for no other, and none can see it.

#include <dlfcn.h>

#include "runtime/base/libraries.hpp"
#include "runtime/model/other_runtimes.hpp"

namespace cbank::runtime {
namespace {

/// What `-z nodelete` does for libcbank.so: graphs and threads call the runtime when they end.
__attribute__((constructor)) void stay_loaded() {
  for (const std::string& path : libraries_holding({reinterpret_cast<const void*>(stay_loaded)})) {
    dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

}  // namespace

void announce_runtime() noexcept {}

void require_sole_holder(const record&) {}

}  // namespace cbank::runtime
