// Calls that load modules or look up their variables.
#include <cstring>

#include "symbols/bank_mark.hpp"
#include "watch/inject/call_table.hpp"

namespace cbank::watch {
namespace {

void add_loads(call_table& table) {
  on_success(
      [](const recorder& r, const auto& p) {
        r.process.sources.add_module(*p.module);
        r.identify(*p.module);
      },
      CBANK_CALL(cuModuleLoad), CBANK_CALL(cuModuleLoadData), CBANK_CALL(cuModuleLoadDataEx),
      CBANK_CALL(cuModuleLoadFatBinary));
  on_success(
      [](const recorder& r, const auto& p) {
        r.process.sources.add_library(*p.library, p.code);
        r.check_code(p.code);  // A library is compiled only when it is first used.
      },
      CBANK_CALL(cuLibraryLoadData));
  on_success(
      [](const recorder& r, const auto& p) {
        r.process.sources.add_library(*p.library, nullptr);
        r.check_code_in(p.fileName);
      },
      CBANK_CALL(cuLibraryLoadFromFile));
  on_success(
      [](const recorder& r, const auto& p) {
        r.process.sources.add_module(*p.pMod, p.library);
        r.identify(*p.pMod);
      },
      CBANK_CALL(cuLibraryGetModule));
  on_success(
      [](const recorder& r, const auto& p) {
        CUmodule module = nullptr;
        CUlibrary library = nullptr;
        if (cuFuncGetModule(&module, *p.pFunc) != CUDA_SUCCESS) return;
        if (cuKernelGetLibrary(&library, p.kernel) == CUDA_SUCCESS)
          r.process.sources.add_module(module, library);
        r.identify(module);
      },
      CBANK_CALL(cuKernelGetFunction));
  // On entry, since another thread can be given the same handle before the call returns.
  on_entry([](const recorder& r, const auto& p) { r.process.sources.end(p.hmod); },
           CBANK_CALL(cuModuleUnload));
  on_entry([](const recorder& r, const auto& p) { r.process.sources.end(p.library); },
           CBANK_CALL(cuLibraryUnload));
}

void add_failed_loads(call_table& table) {
  on_failure(
      [](const recorder& r, const auto& p) {
        r.thread.symbol_copy.module_failed = true;
        if (r.result != CUDA_ERROR_INVALID_PTX) return;
        if constexpr (requires { p.image; }) r.check_code(p.image);
        if constexpr (requires { p.code; }) r.check_code(p.code);
        if constexpr (requires { p.data; })
          r.check_code(std::string_view(static_cast<const char*>(p.data), p.size));
        if constexpr (requires { p.fname; }) r.check_code_in(p.fname);
        if constexpr (requires { p.fileName; }) r.check_code_in(p.fileName);
        if constexpr (requires { p.path; }) r.check_code_in(p.path);
      },
      CBANK_CALL(cuModuleLoad), CBANK_CALL(cuModuleLoadData), CBANK_CALL(cuModuleLoadDataEx),
      CBANK_CALL(cuLibraryLoadData), CBANK_CALL(cuLibraryLoadFromFile),
      CBANK_CALL(cuLibraryGetModule), CBANK_CALL(cuLinkAddData_v2), CBANK_CALL(cuLinkAddFile_v2));
}

}  // namespace

void add_module_calls(call_table& table) {
  add_loads(table);
  add_failed_loads(table);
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
        if (cuLibraryGetModule(&module, p.library) != CUDA_SUCCESS) return;
        r.process.sources.add_module(module, p.library);
        r.expose(module, p.name);
      },
      CBANK_CALL(cuLibraryGetGlobal));
  on_failure(
      [](const recorder& r, const auto& p) {
        if (p.name != nullptr && std::strcmp(p.name, symbols::bank_mark) == 0)
          r.process.sources.mark_bank(p.library);
        r.thread.symbol_copy.module_failed = true;
      },
      CBANK_CALL(cuLibraryGetGlobal));
  // See `mark_for_watcher` in the runtime.
  on_entry(
      [](const recorder& r, const auto& p) {
        if (p.pbase != nullptr || p.psize != nullptr) return;
        if (const modules::placement* marked = r.process.known_modules.at(p.dptr))
          r.process.emit(events::isolated{marked->variable});
      },
      CBANK_CALL(cuMemGetAddressRange_v2));
}

}  // namespace cbank::watch
