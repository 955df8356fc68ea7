// What `cbank::attach` and `cbank::attachment` call.

#include "runtime/copies/attach.hpp"
#include "runtime/fronts/dispatch.hpp"
#include "runtime/owners/lone_copies.hpp"

using namespace cbank::runtime;
using cbank::errc;

int cbank_attach(const cbank_target* target, int kind, void* module, const char* symbol,
                 cbank_attachment** attachment) noexcept {
  return on_target("attach", target, [&](const selection& named) {
    if (!named.is_whole()) {
      fail(errc::invalid_argument, "a module holds a whole constant, not a part of one");
    }
    record& constant = *named.constant;
    cbank_attachment* const fresh =
        attach(constant, kind, module, symbol != nullptr ? symbol : constant.name());
    try {
      follow_copies_everywhere(constant);
    } catch (...) {
      detach(fresh);
      throw;
    }
    *attachment = fresh;
  });
}

int cbank_detach(cbank_attachment* attachment) noexcept {
  return guarded("attachment::release", [&] { detach(attachment); });
}
