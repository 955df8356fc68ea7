// Whether a copy to a variable went wrong, and why.
#include <driver_types.h>

#include <array>
#include <cctype>
#include <cstring>
#include <string>

#include "watch/inject/recorder.hpp"

namespace cbank::watch {
namespace {

/// The runtime cannot be asked: the program may have linked it statically.
std::string runtime_error_name(int error) {
  switch (error) {
    case cudaErrorInvalidValue: return "cudaErrorInvalidValue";
    case cudaErrorInvalidSymbol: return "cudaErrorInvalidSymbol";
    case cudaErrorInvalidMemcpyDirection: return "cudaErrorInvalidMemcpyDirection";
    case cudaErrorNoKernelImageForDevice: return "cudaErrorNoKernelImageForDevice";
    case cudaErrorUnsupportedPtxVersion: return "cudaErrorUnsupportedPtxVersion";
    case cudaErrorIllegalAddress: return "cudaErrorIllegalAddress";
    case cudaErrorStreamCaptureImplicit: return "cudaErrorStreamCaptureImplicit";
    default: return "CUDA error " + std::to_string(error);
  }
}

/// What was passed in place of a symbol. A real stand-in holds only zeros.
upload_fault classify_symbol(std::uint64_t symbol) {
  std::array<char, 256> bytes{};
  const std::string_view text(bytes.data(), read_safely(symbol, bytes));
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data(), sizeof word);
  if (is_on_own_stack(symbol) && is_readable(word)) return upload_fault::address_of_symbol;
  const auto end = std::ranges::find_if_not(
      text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == ':'; });
  return end != text.begin() && end != text.end() && *end == '\0' ? upload_fault::string_name
                                                                  : upload_fault::not_a_symbol;
}

bool runs_past(const modules::placement& place, std::uint64_t offset, std::uint64_t size) {
  return size > place.size || offset > place.size - size;
}

}  // namespace

std::string driver_error_name(int error) {
  const char* name = nullptr;
  cuGetErrorName(static_cast<CUresult>(error), &name);
  return name != nullptr ? name : "CUDA error " + std::to_string(error);
}

events::failed_upload recorder::failure(std::string (*name_error)(int)) const {
  return {{.thread = thread.thread, .site = process.sites.here()},
          function,
          result == 0 ? "" : name_error(result)};
}

// Success proves little: cudaMemcpyToSymbolAsync and copies to an address are not checked against
// the variable's size (seen with CUDA 13.0), and overwrite its neighbours.
void recorder::check_write(const modules::placement& place, std::uint64_t offset,
                           std::uint64_t size, std::string (*name_error)(int)) const {
  const bool too_long = runs_past(place, offset, size);
  if (result == 0 && !too_long) return;
  events::failed_upload failed = failure(name_error);
  failed.fault = too_long ? upload_fault::too_long : upload_fault::other;
  failed.variable = place.variable;
  failed.bytes = {offset, offset + size};
  if (result == 0) {
    process.known_modules.for_each_in({place.address + place.size, place.address + offset + size},
                                      [&](const modules::placement& hit) {
                                        if (failed.next == 0) failed.next = hit.variable;
                                      });
  }
  process.emit(failed);
}

void recorder::check_copy(const transfer& copied) const {
  if (thread.symbol_copy.active) return;
  if (const modules::placement* place = process.known_modules.at(copied.to.address)) {
    check_write(*place, copied.to.address - place->address, copied.width, driver_error_name);
    return;
  }
  // Static data is a fine source of a copy, and a fine target of one from the device.
  const origin from{.thread = thread.thread};
  if (result != 0) process.mapped.refresh();
  if (result != 0 && copied.from.on_device)
    process.known_stand_ins.suspect(copied.from.address, misuse::copy_from, from);
  if (process.mapped.at(copied.to.address) != nullptr &&
      (result != 0 || process.known_uploads.kind_of(copied.from) != memory::device)) {
    process.known_stand_ins.suspect(copied.to.address, misuse::copy_to, from);
  }
}

void recorder::check_symbol_copy(const void* symbol, std::size_t offset, std::size_t size) const {
  const auto address = reinterpret_cast<std::uintptr_t>(symbol);
  if (const modules::placement* place = process.known_modules.at(thread.symbol_copy.address)) {
    if (place->constant) process.known_stand_ins.note_upload(address, *place, size, thread.thread);
    check_write(*place, offset, size, runtime_error_name);
    return;
  }
  if (result == 0) return;
  events::failed_upload failed = failure(runtime_error_name);
  if (thread.symbol_copy.module_failed || result == cudaErrorNoKernelImageForDevice ||
      result == cudaErrorUnsupportedPtxVersion) {
    failed.fault = upload_fault::no_code;
  } else if (result == cudaErrorInvalidSymbol) {
    failed.fault = classify_symbol(address);
    process.mapped.refresh();
    if (failed.fault == upload_fault::not_a_symbol) failed.place = process.mapped.place_of(address);
  }
  process.emit(failed);
}

}  // namespace cbank::watch
