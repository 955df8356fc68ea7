#pragma once

#include <cbank/detail/abi.hpp>

#include <exception>

namespace cbank {
inline namespace v1 {

/// The kinds of mistake and failure. The numbers never change.
enum class errc {
  not_enrolled = 1,      ///< The target is not a cbank constant, or its library was unloaded.
  unknown_name = 2,      ///< `find` knows no such name, or a module has no such variable.
  type_conflict = 3,     ///< One name is declared with two types.
  out_of_range = 4,      ///< A range, slice or index does not fit.
  overlap = 5,           ///< Two writes of a batch share a byte.
  invalid_argument = 6,  ///< Any other wrong argument.
  no_device = 7,         ///< No driver or no GPU.
  no_code = 8,           ///< No file that declares the constant has code for this GPU.
  out_of_memory = 9,
  capture = 10,          ///< The call cannot be captured in a graph.
  lease = 11,            ///< The call breaks a lease's rules.
  bad_pointer = 12,      ///< A declared pointer or its count cannot be uploaded.
  linking = 13,          ///< The way the program was linked hides a copy.
  outside_main = 14,     ///< No call returns this: CUDA itself judges calls outside `main`.
  cuda = 15,             ///< CUDA itself failed: see `error::cuda_status`.
  layout_mismatch = 16,  ///< Host code, device code or a module give the type different sizes.
  bank = 17,             ///< A bank cannot be made or used here.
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

CBANK_DETAIL_CALLS inline void check(cbank_status status) {
#if CBANK_DETAIL_THROWS
  if (status != nullptr) throw error(*status);
#else
  if (status != nullptr) cbank_abort(status);
#endif
}

}  // namespace detail
}  // namespace v1
}  // namespace cbank
