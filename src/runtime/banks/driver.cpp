#include "runtime/banks/driver.hpp"

namespace cbank::runtime::banks {
namespace {

std::atomic<const module_api*> loaded{nullptr};

[[gnu::cold]] std::unique_ptr<module_api> load_module_api() {
  cuda::driver();
  auto api = std::make_unique<module_api>();
  CBANK_MODULE_CALLS(CBANK_DRIVER_BIND)
  return api;
}

}  // namespace

const module_api& modules() { return cuda::load_once(loaded, load_module_api); }

}  // namespace cbank::runtime::banks
