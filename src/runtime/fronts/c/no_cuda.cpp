// The same calls as device_calls.cpp, in a library that was built without the toolkit. A C program
// or a binding has one header for both.

#include "runtime/fronts/dispatch.hpp"

namespace {

int refuse(const char* call) noexcept {
  return cbank::runtime::guarded(
      call, [] { cbank::runtime::store_for({sizeof(cbank_where), CBANK_STREAM, nullptr}); });
}

}  // namespace

int cbank_constant_copy(cbank_constant*, size_t, const void*, size_t, void*) {
  return refuse("set");
}
int cbank_attachment_begin(cbank_constant*, const cbank_attach_options*, cbank_attachment**) {
  return refuse("attach");
}
int cbank_attachment_end(cbank_attachment*) { return CBANK_OK; }
int cbank_lease_begin(cbank_constant* const*, size_t, void*, cbank_lease**) {
  return refuse("lease");
}
int cbank_lease_end(cbank_lease*) { return CBANK_OK; }
