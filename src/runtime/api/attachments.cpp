// What `cbank::attach` and `cbank::attachment` call.

#include "runtime/api/dispatch.hpp"
#include "runtime/cuda/attach.hpp"

using namespace cbank::runtime;
using cbank::errc;

cbank_status cbank_attach(const cbank_target* target, cbank_module_kind kind, void* module,
                          const char* symbol, cbank_attachment** attachment) noexcept {
  return on_target("attach", target, [&](const selection& named) {
    if (!named.is_whole()) {
      fail(errc::invalid_argument, "a module holds a whole constant, not a part of one");
    }
    record& constant = *named.constant;
    *attachment =
        cuda::attach(constant, kind, module, symbol != nullptr ? symbol : constant.name());
  });
}

cbank_status cbank_detach(cbank_attachment* attachment) noexcept {
  return guarded("attachment::release", [&] { cuda::detach(attachment); });
}
