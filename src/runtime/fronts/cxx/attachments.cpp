// What `cbank::attach` and `cbank::attachment` call.

#include "runtime/copies/attach.hpp"
#include "runtime/fronts/dispatch.hpp"

using namespace cbank::runtime;
using cbank::errc;

int cbank_attach(const cbank_target* target, int kind, void* module, const char* symbol,
                 cbank_attachment** attachment) noexcept {
  return on_target("attach", target, [&](const selection& named) {
    if (!named.is_whole()) {
      fail(errc::invalid_argument, "a module holds a whole constant, not a part of one");
    }
    record& constant = *named.constant;
    *attachment = attach(constant, kind, module, symbol != nullptr ? symbol : constant.name());
  });
}

int cbank_detach(cbank_attachment* attachment) noexcept {
  return guarded("attachment::release", [&] { detach(attachment); });
}
