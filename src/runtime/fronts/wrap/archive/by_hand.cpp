// The calls with which the compiler's constructors describe a module to cudart.

#include "runtime/fronts/wrap/archive/call.hpp"
// After the declarations that make its calls weak.
#include <cbank/detail/cudart.hpp>

namespace {

int find_address(void** address, const void* stand_in) {
  return cbank::detail::keeping_last_error(
      [=] { return __real_cudaGetSymbolAddress(address, stand_in); });
}

int find_function(void** function, const void* kernel) {
  return cbank::detail::keeping_last_error(
      [=] { return __real_cudaGetFuncBySymbol(function, kernel); });
}

cbank_binary* this_binary() noexcept {
  static constexpr cbank_cudart cudart{cbank::detail::select_device, find_address, nullptr,
                                       find_function, ""};
  static cbank_binary* const binary = cbank_open_binary(&cudart);
  return binary;
}

[[gnu::constructor]] void complete_binary() { cbank_complete_binary(this_binary()); }

}  // namespace

// Wrapped itself, so that a program that has the archive without the flags fails to link as well.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" cbank_binary* __wrap_cbank_bank_needs_linking_with_cbank_banks() noexcept {
  return this_binary();
}

/// Declares the real function, and opens the definition of its wrapper.
#define CBANK_WRAP(result, name, ...)                         \
  extern "C" [[gnu::weak]] result __real_##name(__VA_ARGS__); \
  extern "C" result __wrap_##name(__VA_ARGS__)

CBANK_WRAP(void**, __cudaRegisterFatBinary, void* image) {
  void** const module = __real___cudaRegisterFatBinary(image);
  cbank_register_module(this_binary(), module, image);
  return module;
}

// A binary's modules go together, when it is unloaded.
CBANK_WRAP(void, __cudaUnregisterFatBinary, void** module) {
  cbank_close_binary(this_binary());
  __real___cudaUnregisterFatBinary(module);
}

CBANK_WRAP(void, __cudaRegisterFunction, void** module, const char* stub, char* device,
           const char* name, int limit, uint3* thread, uint3* block, dim3* block_size,
           dim3* grid_size, int* warp_size) {
  __real___cudaRegisterFunction(module, stub, device, name, limit, thread, block, block_size,
                                grid_size, warp_size);
  cbank_register_entity(this_binary(), module, cbank_kernel, stub, name, 0);
}

CBANK_WRAP(void, __cudaRegisterVar, void** module, char* stand_in, char* device, const char* name,
           int external, size_t size, int constant, int global) {
  __real___cudaRegisterVar(module, stand_in, device, name, external, size, constant, global);
  cbank_register_entity(this_binary(), module,
                        constant != 0 ? cbank_constant_variable : cbank_device_variable, stand_in,
                        name, size);
}

CBANK_WRAP(void, __cudaRegisterManagedVar, void** module, void** pointer, char* device,
           const char* name, int external, size_t size, int constant, int global) {
  __real___cudaRegisterManagedVar(module, pointer, device, name, external, size, constant, global);
  cbank_register_entity(this_binary(), module, cbank_managed_variable, pointer, name, size);
}
