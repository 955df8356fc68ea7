// What the compiler registers. That runs in constructors, which cannot report a full heap: ending
// the program is better than a module that no owner can find.

#include <dlfcn.h>

#include "runtime/fronts/wrap/routed.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/isolation.hpp"

using namespace cbank::runtime;

cbank_binary* cbank_open_binary(const cbank_cudart* cudart) noexcept {
  return &catalogue::instance().add_binary(*cudart);
}

void cbank_register_module(cbank_binary* binary, const void* module, const void* image) noexcept {
  catalogue::instance().add_module(*binary, module, image);
}

void cbank_register_entity(cbank_binary* binary, const void* module, cbank_entity_kind kind,
                           const void* host, const char* name, std::size_t size) noexcept {
  if (kind == cbank_kernel) return catalogue::instance().add_kernel(*binary, module, host, name);
  const variable_kind space = kind == cbank_constant_variable ? variable_kind::constant
                              : kind == cbank_device_variable ? variable_kind::device
                                                              : variable_kind::managed;
  catalogue::instance().add_variable(
      *binary, module, {.stand_in = host, .symbol = name, .size = size, .kind = space});
  note_registration(*binary);
}

void cbank_complete_binary(cbank_binary* binary) noexcept { note_complete(*binary); }

void cbank_close_binary(cbank_binary* binary) noexcept { end_binary(*binary); }

void* cbank_driver_function(const char* name) noexcept {
  void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return library != nullptr ? dlsym(library, name) : nullptr;
}
