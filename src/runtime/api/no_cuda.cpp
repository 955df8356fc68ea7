// The calls that need CUDA, in a library that was built without the toolkit. It has the same soname
// as the full one, so a program that was linked with that must start, and learn what is missing.

#include "runtime/api/dispatch.hpp"
#include "runtime/banks/routes.hpp"

namespace {

cbank_status refuse(const char* call) noexcept {
  return cbank::runtime::guarded(call,
                                 [] { cbank::runtime::store_for({cbank_on_stream, nullptr}); });
}

}  // namespace

cbank_status cbank_copy_to(const cbank_target*, const void*, int, void*) noexcept {
  return refuse("copy_to");
}
cbank_status cbank_copy_from(void*, const cbank_target*, int, void*) noexcept {
  return refuse("copy_from");
}
cbank_status cbank_upload(const char* call, const cbank_target*, const void*, int, void*) noexcept {
  return refuse(call);
}
cbank_status cbank_download(const char* call, void*, const cbank_target*, int, void*) noexcept {
  return refuse(call);
}
void cbank_note_plain_failure(const char* call, int) noexcept { refuse(call); }
cbank_status cbank_begin_blocking(const char* call, void**) noexcept { return refuse(call); }
cbank_status cbank_end_blocking(const char* call, void*) noexcept { return refuse(call); }
cbank_status cbank_address(const cbank_target*, const void**) noexcept { return refuse("address"); }
cbank_status cbank_preload() noexcept { return refuse("preload"); }

cbank_status cbank_lease_acquire(const cbank_target*, std::size_t, void*, cbank_lease**) noexcept {
  return refuse("lease");
}
cbank_status cbank_lease_acquire_any(const cbank_target*, std::size_t, void*, cbank_measurer,
                                     cbank_lease**) noexcept {
  return refuse("lease");
}
cbank_status cbank_lease_release(cbank_lease*) noexcept { return refuse("lease::release"); }

cbank_status cbank_attach(const cbank_target*, cbank_module_kind, void*, const char*,
                          cbank_attachment**) noexcept {
  return refuse("attach");
}
cbank_status cbank_detach(cbank_attachment*) noexcept { return refuse("attachment::release"); }

cbank_status cbank_bank_create(cbank_binary*, const cbank_bank_name*, std::size_t,
                               cbank_bank**) noexcept {
  return refuse("bank");
}
void cbank_bank_destroy(cbank_bank*) noexcept {}
cbank_status cbank_scope_enter(cbank_bank*, cbank_scope**) noexcept {
  return refuse("bank::scope");
}
void cbank_scope_leave(cbank_scope*) noexcept {}

// No bank can exist, so every call of the program goes on to cudart.
cbank_binary* cbank_open_binary(const cbank_cudart*) noexcept { return nullptr; }
void cbank_register_module(cbank_binary*, const void*, const void*) noexcept {}
void cbank_register_entity(cbank_binary*, const void*, cbank_entity_kind, const void*, const char*,
                           std::size_t) noexcept {}
void cbank_close_binary(cbank_binary*) noexcept {}
cbank_route cbank_route_kernel(const char*, const void* kernel) noexcept {
  return {nullptr, false, kernel};
}
cbank_route cbank_route_launch(const char*, const void* kernel, const cudaLaunchConfig_st*,
                               void**) noexcept {
  return {nullptr, false, kernel};
}
cbank_route cbank_route_set_node(const char*, CUgraphExec_st*, CUgraphNode_st*, const void* kernel,
                                 const cudaKernelNodeParams*) noexcept {
  return {nullptr, false, kernel};
}
cbank_route cbank_route_get_node(const char*, CUgraphNode_st*, cudaKernelNodeParams*) noexcept {
  return {};
}
cbank_status cbank_route_handle(cbank_binary*, const char*, const void*, cbank_handle_kind,
                                void**) noexcept {
  return nullptr;
}
cbank_status cbank_route_attribute(const char*, const void*, int, int) noexcept { return nullptr; }
cbank_status cbank_route_symbol(const cbank_symbol_call* call) noexcept {
  call->perform(call->closure, nullptr);
  return nullptr;
}
