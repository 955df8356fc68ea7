#include "binary/host/audience.hpp"

#include <algorithm>

namespace cbank::binary::host {
namespace {

/// pybind11 calls PyEval_SaveThread in every module, to end a thread state of its own. Only code
/// that works without the lock has to take it back.
bool may_run_unlocked(std::string_view function) {
  const bool is_free_threaded =
      function == "PyUnstable_Module_SetGIL" || function == "_Py_DecRefShared";
  // PyTorch lets go of the lock before it calls an operator that is registered with it.
  return function == "PyEval_RestoreThread" || function == "PyEval_ReleaseThread" ||
         is_free_threaded || function.starts_with("_ZN5torch7Library");
}

}  // namespace

audience audience_of(const binary_file& file, const host_image& host) {
  if (!file.is_library) return audience::itself;
  if (file.kind == file_kind::object) return audience::unknown;
  const std::vector<host_symbol>& functions = host.layout().functions;
  const bool is_extension = std::ranges::any_of(functions, [&](const host_symbol& function) {
    return host.is_code(function.address) && function.name.starts_with("PyInit_");
  });
  return is_extension && std::ranges::none_of(functions, may_run_unlocked, &host_symbol::name)
             ? audience::python
             : audience::anyone;
}

}  // namespace cbank::binary::host
