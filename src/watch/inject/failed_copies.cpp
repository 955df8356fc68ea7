// Why a copy to a variable failed.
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

/// What was passed in place of a symbol. A real symbol's host stand-in holds only zeros.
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

void name_target(events::failed_upload& failed, const modules::placement& place,
                 std::uint64_t offset, std::uint64_t size) {
  failed.variable = place.variable;
  failed.bytes = {offset, offset + size};
  if (size > place.size || offset > place.size - size) failed.fault = upload_fault::too_long;
}

}  // namespace

void recorder::failed_copy(const transfer& one) const {
  const modules::placement* place = process.known_modules.at(one.to.address);
  if (place == nullptr || thread.symbol_copy.active) return;
  const char* error = "an unknown error";
  if (const char* name = nullptr;
      cuGetErrorName(static_cast<CUresult>(result), &name) == CUDA_SUCCESS) {
    error = name;
  }
  events::failed_upload failed{
      {.thread = thread.thread, .site = process.sites.here()}, function, error};
  name_target(failed, *place, one.to.address - place->address, one.width);
  process.emit(failed);
}

void recorder::failed_symbol_copy(const void* symbol, std::size_t offset, std::size_t size) const {
  events::failed_upload failed{{.thread = thread.thread, .site = process.sites.here()},
                               function,
                               runtime_error_name(result)};
  if (const modules::placement* place = process.known_modules.at(thread.symbol_copy.address)) {
    name_target(failed, *place, offset, size);
  } else if (thread.symbol_copy.module_failed || result == cudaErrorNoKernelImageForDevice ||
             result == cudaErrorUnsupportedPtxVersion) {
    failed.fault = upload_fault::no_code;
  } else if (result == cudaErrorInvalidSymbol) {
    failed.fault = classify_symbol(reinterpret_cast<std::uintptr_t>(symbol));
  }
  process.emit(failed);
}

}  // namespace cbank::watch
