#include "simulated/file.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstring>

#include "simulated/machine.hpp"

namespace simulated {
namespace {

/// The initial bytes behind each shadow.
std::map<const void*, const std::vector<std::byte>*>& images() {
  static auto* const all = new std::map<const void*, const std::vector<std::byte>*>();
  return *all;
}

int resolve(void** address, const void* shadow) {
  if (const CUresult status = enter("cudaGetSymbolAddress")) return status;
  *address = original_copy(shadow);
  return 0;
}

int measure(std::size_t* bytes, const void* shadow) {
  if (const CUresult status = enter("cudaGetSymbolSize")) return status;
  const locked lock;
  *bytes = images().at(shadow)->size();
  return 0;
}

int resolve_without_code(void**, const void*) { return cudaErrorNoKernelImageForDevice; }

int select_device(int device) {
  if (const CUresult status = enter("cudaSetDevice")) return status;
  if (device < 0) cudaGetDevice(&device);
  return cudaSetDevice(device);
}

}  // namespace

const std::vector<std::byte>* initial_bytes(const void* shadow) {
  const locked lock;
  return images().contains(shadow) ? images().at(shadow) : nullptr;
}

void* original_copy(const void* shadow) {
  const locked gpu;
  void*& copy = gpu->started()->symbols[shadow];
  if (copy == nullptr) {
    const std::vector<std::byte>& image = *images().at(shadow);
    gpu->allocate(&copy, image.size(), false);
    std::memcpy(copy, image.data(), image.size());
  }
  return copy;
}

file::file(const char* architectures)
    : module_{std::strstr(architectures, "900") != nullptr ? resolve : resolve_without_code,
              select_device, architectures} {}

file::file(int (*resolve)(void**, const void*)) : module_{resolve, select_device, "900"} {}

file::~file() {
  cbank_close_module(&module_);
  for (const symbol& one : symbols_) {
    const locked gpu;
    images().erase(one.shadow.data());
    for (CUctx_st& context : gpu->contexts) {
      if (const auto copy = context.symbols.extract(one.shadow.data())) gpu->release(copy.mapped());
    }
  }
  cbank_withdraw_all(&enrolments_);
}

file::symbol& file::add_symbol(const void* host, const void* initial, std::size_t size) {
  const auto* const first = static_cast<const std::byte*>(initial);
  const std::vector<std::byte> bytes(first, first + size);
  symbol& added = symbols_.emplace_back(symbol{host, bytes, bytes, std::vector<std::byte>(size)});
  const locked lock;
  images()[added.shadow.data()] = &added.on_device;
  return added;
}

const void* file::declare_plain(int initial) {
  return add_symbol(nullptr, &initial, sizeof initial).shadow.data();
}

void file::add(cbank_declaration declaration) {
  symbol& added = add_symbol(declaration.object, declaration.initial, declaration.size);
  declaration.object = added.shadow.data();
  declaration.initial = added.initial.data();
  declaration.module = &module_;
  // Entries of a table have no variable here that would give their size.
  const cbank_details details{
      sizeof details, nullptr, 0, flags_, declaration.entry_size == 0 ? measure : nullptr, nullptr};
  cbank_enrol_in(&enrolments_, &declaration, &details);
}

std::optional<file>& file_in_a_library() {
  static std::optional<file> room;
  return room;
}

const void* file::shadow_of(const void* host) const {
  return std::ranges::find(symbols_, host, &symbol::host)->shadow.data();
}

}  // namespace simulated
