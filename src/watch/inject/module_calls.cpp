// Calls that load modules or look up their variables.
#include "watch/inject/call_table.hpp"

namespace cbank::watch {

void add_module_calls(call_table& table) {
  on_success([](const recorder& r, const auto& p) { r.identify(*p.module); },
             CBANK_CALL(cuModuleLoad), CBANK_CALL(cuModuleLoadData), CBANK_CALL(cuModuleLoadDataEx),
             CBANK_CALL(cuModuleLoadFatBinary));
  on_success([](const recorder& r, const auto& p) { r.identify(*p.pMod); },
             CBANK_CALL(cuLibraryGetModule));
  on_success(
      [](const recorder& r, const auto& p) {
        CUmodule module = nullptr;
        if (cuFuncGetModule(&module, *p.pFunc) == CUDA_SUCCESS) r.identify(module);
      },
      CBANK_CALL(cuKernelGetFunction));

  on_success(
      [](const recorder& r, const auto& p) {
        if (p.dptr != nullptr) r.thread.symbol_copy.address = *p.dptr;
        r.expose(p.hmod, p.name);
      },
      CBANK_CALL(cuModuleGetGlobal_v2));
  on_success(
      [](const recorder& r, const auto& p) {
        if (p.dptr == nullptr) return;
        r.thread.symbol_copy.address = *p.dptr;
        // The runtime makes this call for every copy to a symbol.
        if (r.process.known_modules.at(*p.dptr) != nullptr) return;
        CUmodule module = nullptr;
        if (cuLibraryGetModule(&module, p.library) == CUDA_SUCCESS) r.expose(module, p.name);
      },
      CBANK_CALL(cuLibraryGetGlobal));
  on_failure([](const recorder& r, const auto&) { r.thread.symbol_copy.module_failed = true; },
             CBANK_CALL(cuLibraryGetGlobal), CBANK_CALL(cuLibraryLoadData),
             CBANK_CALL(cuLibraryGetModule));
}

}  // namespace cbank::watch
