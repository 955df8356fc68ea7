#pragma once

// Banks. A program that makes one links cbank::banks, or `pkg-config cbank-banks`.

#include <cbank/detail/symbol.hpp>

#if CBANK_HAS_CUDA

/// The executable or shared library that calls it. Only cbank::banks defines it, and the linker
/// quotes its name where that is missing.
extern "C" CBANK_DETAIL_HIDDEN cbank_binary* cbank_bank_needs_linking_with_cbank_banks() noexcept;

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {

/// Names a bank's variables as `cbank ls` prints them, with the shell's `*`, `?` and `[...]`.
/// It keeps no copy of the text.
class matching {
 public:
  explicit matching(const char* pattern) noexcept : pattern_(pattern != nullptr ? pattern : "") {}
  template <class String, detail::when<std::is_class<String>::value> = 0>
  explicit matching(const String& pattern) noexcept : pattern_(pattern.c_str()) {}

  const char* pattern() const noexcept { return pattern_; }

 private:
  const char* pattern_;
};

namespace detail {

inline cbank_bank_name bank_name_of(const matching& name) noexcept { return {{}, name.pattern()}; }

template <class Name>
CBANK_DETAIL_CALLS cbank_bank_name bank_name_of(const Name& name) noexcept {
  return {detail::symbol_of(name), nullptr};
}

}  // namespace detail

/// A private copy of some constants on the current device. Unchanged code uses it inside a `scope`,
/// and the kernels of two banks overlap. Creating and destroying one may wait for the device.
class bank {
 public:
  class scope;

  /// Empty, like one that has been moved from. No scope can enter it.
  bank() = default;

  /// Each name is a whole `__constant__` or `__device__` variable (also as a `const void*`), a
  /// cbank constant or its handle, or a `matching`. The copies start with the present values.
  template <class Name, class... More, detail::when<!std::is_same<Name, bank>::value> = 0>
  // Inlined, so that the linker cannot swap this binary for another.
  __attribute__((always_inline)) explicit bank(const Name& name, const More&... more) {
    const cbank_bank_name names[] = {detail::bank_name_of(name), detail::bank_name_of(more)...};
    detail::check(cbank_bank_create(cbank_bank_needs_linking_with_cbank_banks(), names,
                                    1 + sizeof...(More), &own_));
  }

  bank(bank&& other) noexcept : own_(other.release()) {}
  CBANK_DETAIL_CALLS bank& operator=(bank&& other) noexcept {
    cbank_bank* const taken = other.release();
    cbank_bank_destroy(own_);
    own_ = taken;
    return *this;
  }
  /// Waits for the bank's work. Its scopes and graphs must have ended.
  CBANK_DETAIL_CALLS ~bank() { cbank_bank_destroy(own_); }

  explicit operator bool() const noexcept { return own_ != nullptr; }

 private:
  cbank_bank* release() noexcept {
    cbank_bank* const own = own_;
    own_ = nullptr;
    return own;
  }

  cbank_bank* own_ = nullptr;
};

/// While it lives, this thread's launches, symbol copies and `cbank::set` use the bank's constants.
/// Scopes nest, and the innermost wins.
class bank::scope {
 public:
  /// Throws unless the bank's device is the current one.
  CBANK_DETAIL_CALLS explicit scope(const bank& entered) {
    detail::check(cbank_scope_enter(entered.own_, &own_));
  }
  explicit scope(const bank&&) = delete;
  scope(const scope&) = delete;
  scope& operator=(const scope&) = delete;
  CBANK_DETAIL_CALLS ~scope() { cbank_scope_leave(own_); }

 private:
  cbank_scope* own_ = nullptr;
};

}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES

#endif
