#pragma once

#include <cbank/detail/abi.hpp>

#include <exception>

namespace cbank {

/// The kinds of mistake and failure. The numbers never change.
enum class errc {
  /// The target is not a cbank constant, or its library was unloaded.
  not_enrolled = CBANK_ERROR_NOT_ENROLLED,
  /// `find` knows no such name, a module has no such variable, or a pattern matches nothing.
  unknown_name = CBANK_ERROR_UNKNOWN_NAME,
  /// One name is declared in two unrelated places, or with two types or initialisers.
  type_conflict = CBANK_ERROR_TYPE_CONFLICT,
  out_of_range = CBANK_ERROR_OUT_OF_RANGE,          ///< A range, slice or index does not fit.
  overlap = CBANK_ERROR_OVERLAP,                    ///< Two writes of a batch share a byte.
  invalid_argument = CBANK_ERROR_INVALID_ARGUMENT,  ///< Any other wrong argument.
  no_device = CBANK_ERROR_NO_DEVICE,                ///< No driver or no GPU.
  /// No file that declares the constant has code for this GPU.
  no_code = CBANK_ERROR_NO_CODE,
  out_of_memory = CBANK_ERROR_OUT_OF_MEMORY,
  capture = CBANK_ERROR_CAPTURE,          ///< The call cannot be captured in a graph.
  lease = CBANK_ERROR_LEASE,              ///< The call breaks a lease's rules.
  bad_pointer = CBANK_ERROR_BAD_POINTER,  ///< A declared pointer or its count cannot be uploaded.
  linking = CBANK_ERROR_LINKING,          ///< The way the program was linked hides a copy.
  /// No call returns this: CUDA itself judges calls outside `main`.
  outside_main = 14,
  cuda = CBANK_ERROR_CUDA,  ///< CUDA itself failed: see `error::cuda_status`.
  /// Host code, device code or a module give the type different sizes.
  layout_mismatch = CBANK_ERROR_LAYOUT_MISMATCH,
  bank = CBANK_ERROR_BANK,  ///< An owner's values cannot be had here.
};

/// What every cbank call throws. The message names the call, the constant and the cause. In a file
/// without exceptions, the call prints it and aborts.
class CBANK_DETAIL_EXPORT error : public std::exception {
 public:
  explicit error(const cbank_failure& failure) noexcept : failure_(failure) {}

  const char* what() const noexcept override { return failure_.message; }
  errc code() const noexcept { return static_cast<errc>(failure_.code); }
  /// The nearest `cudaError_t`.
  int cuda_status() const noexcept { return failure_.cuda_status; }

 private:
  cbank_failure failure_;
};

/// The message of this thread's last failure, for the calls that return a code; else empty.
CBANK_DETAIL_CALLS inline const char* last_error() noexcept {
  return cbank_last_failure()->message;
}

namespace detail {

CBANK_DETAIL_CALLS inline void check(int status) {
#if CBANK_DETAIL_THROWS
  if (status != CBANK_OK) throw error(*cbank_last_failure());
#else
  if (status != CBANK_OK) cbank_abort();
#endif
}

}  // namespace detail
}  // namespace cbank
