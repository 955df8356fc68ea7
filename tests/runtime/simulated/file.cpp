#include "simulated/file.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstring>
#include <ranges>

#include "simulated/machine.hpp"

namespace simulated {
namespace {

/// The initial bytes behind each shadow.
std::map<const void*, const std::vector<std::byte>*>& images() {
  static auto* const all = new std::map<const void*, const std::vector<std::byte>*>();
  return *all;
}

void* load(const void* shadow) {
  const locked gpu;
  void*& copy = gpu->started()->symbols[shadow];
  if (copy == nullptr) {
    const std::vector<std::byte>& image = *images().at(shadow);
    gpu->allocate(&copy, image.size(), false);
    std::memcpy(copy, image.data(), image.size());
  }
  return copy;
}

int resolve(void** address, const void* shadow) {
  if (const CUresult status = enter("cudaGetSymbolAddress")) return status;
  *address = load(shadow);
  return 0;
}

int resolve_without_code(void**, const void*) { return cudaErrorNoKernelImageForDevice; }

int select_device(int device) {
  if (const CUresult status = enter("cudaSetDevice")) return status;
  if (device < 0) cudaGetDevice(&device);
  return cudaSetDevice(device);
}

}  // namespace

file::file(const char* architectures)
    : module_{std::strstr(architectures, "900") != nullptr ? resolve : resolve_without_code,
              select_device, architectures} {}

file::~file() {
  cbank_close_module(&module_);
  for (const symbol& one : symbols_ | std::views::reverse) {
    {
      const locked gpu;
      images().erase(one.shadow.data());
      for (CUctx_st& context : gpu->contexts) {
        if (const auto copy = context.symbols.extract(one.shadow.data())) {
          gpu->release(copy.mapped());
        }
      }
    }
    cbank_withdraw(one.enrolment);
  }
}

void file::add(cbank_declaration declaration) {
  const auto* const initial = static_cast<const std::byte*>(declaration.initial);
  symbol& added = symbols_.emplace_back(symbol{declaration.object,
                                               {initial, initial + declaration.size},
                                               std::vector<std::byte>(declaration.size),
                                               {}});
  {
    const locked lock;
    images()[added.shadow.data()] = &added.initial;
  }
  declaration.object = added.shadow.data();
  declaration.initial = added.initial.data();
  declaration.module = &module_;
  added.enrolment = cbank_enrol(&declaration);
}

const void* file::address_of(const void* host) {
  return load(std::ranges::find(symbols_, host, &symbol::host)->shadow.data());
}

}  // namespace simulated
