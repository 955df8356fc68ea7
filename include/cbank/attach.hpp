#pragma once

// `attach`: a module that was loaded at run time as one more copy of a constant.

#include <cbank/handle.hpp>

#if CBANK_HAS_CUDA

// What CUlibrary, cudaLibrary_t and CUmodule point to.
struct CUlib_st;  // NOLINT(readability-identifier-naming)
struct CUmod_st;  // NOLINT(readability-identifier-naming)

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {

/// While it lives, a module that was loaded at run time holds one more copy of a constant. End it
/// before that module is unloaded. Ending it waits for the device.
class attachment {
 public:
  attachment() = default;
  explicit attachment(cbank_attachment* open) noexcept : open_(open) {}
  attachment(attachment&& other) noexcept : open_(other.open_) { other.open_ = nullptr; }
  CBANK_DETAIL_CALLS attachment& operator=(attachment&& other) noexcept {
    cbank_attachment* const taken = other.open_;
    other.open_ = nullptr;
    static_cast<void>(end());
    open_ = taken;
    return *this;
  }
  CBANK_DETAIL_CALLS ~attachment() { static_cast<void>(end()); }

  explicit operator bool() const noexcept { return open_ != nullptr; }

  /// Ends it early, and reports what the destructor cannot. It has ended even if this throws.
  CBANK_DETAIL_CALLS void release() { detail::check(end()); }

 private:
  CBANK_DETAIL_CALLS int end() noexcept {
    cbank_attachment* const open = open_;
    open_ = nullptr;
    return open != nullptr ? cbank_detach(open) : CBANK_OK;
  }

  cbank_attachment* open_ = nullptr;
};

namespace detail {

CBANK_DETAIL_CALLS inline attachment attach_to(const cbank_target& target, int kind, void* module,
                                               const char* symbol) {
  cbank_attachment* open = nullptr;
  check(cbank_attach(&target, kind, module, symbol, &open));
  return attachment(open);
}

}  // namespace detail

/// Makes the library's variable one more copy of a constant, table or handle, on every device, and
/// fills it. The variable has the constant's qualified name, unless `symbol` gives another.
template <class Name>
__attribute__((warn_unused_result)) CBANK_DETAIL_CALLS attachment
attach(const Name& name, CUlib_st* library, const char* symbol = nullptr) {
  return detail::attach_to(detail::describe(name), CBANK_LIBRARY, library, symbol);
}

/// The same for a module of the current context.
template <class Name>
__attribute__((warn_unused_result)) CBANK_DETAIL_CALLS attachment
attach(const Name& name, CUmod_st* module, const char* symbol = nullptr) {
  return detail::attach_to(detail::describe(name), CBANK_MODULE, module, symbol);
}

}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES

#endif
