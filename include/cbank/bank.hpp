#pragma once

// CBANK_ISOLATE and banks, which give each caller its own constants. A binary that uses either
// links cbank::banks, or `pkg-config cbank-banks`.

#include <cbank/detail/declaration.hpp>
#include <cbank/detail/macros.hpp>
#include <cbank/detail/symbol.hpp>

#if CBANK_HAS_CUDA

/// Returns the executable or shared library that calls it. Only cbank::banks defines it, so the
/// name is what the linker's error says to a user who has not linked that.
extern "C" CBANK_DETAIL_HIDDEN cbank_binary* cbank_bank_needs_linking_with_cbank_banks() noexcept;

/// Only a file with CBANK_ISOLATE defines it. cbank::banks makes the linker look for it, which
/// takes that file out of a static library although nothing else needs it.
extern "C" CBANK_DETAIL_HIDDEN inline void cbank_isolating_file() {}

/// Gives each thread its own value of the variables that the patterns of `cbank::matching` name, in
/// this executable or shared library. Write it at namespace scope, in any C++ or CUDA file.
#define CBANK_ISOLATE(...) \
  CBANK_DETAIL_ISOLATE(CBANK_DETAIL_JOIN(cbank_isolate_, __COUNTER__), __VA_ARGS__)

// The priority runs it before the constructors that may upload or launch. `cbank check` finds
// `record` in the built file by the mark at its start.
#define CBANK_DETAIL_ISOLATE(function, ...)                                                   \
  __attribute__((constructor(101))) static void function() {                                  \
    static const char* const record[] = {reinterpret_cast<const char*>(cbank_isolation_mark), \
                                         __VA_ARGS__, nullptr};                               \
    ::cbank_isolate(::cbank_bank_needs_linking_with_cbank_banks(), record + 1,                \
                    sizeof record / sizeof *record - 2, ::cbank_isolating_file);              \
  }                                                                                           \
  static_assert(true, "")

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {

/// What `matching` returns. It keeps no copy of the text.
struct pattern {
  const char* text;
};

/// Names variables as `cbank ls` prints them, with the shell's `*`, `?` and `[...]`. With
/// "file:name", only those of that source file.
inline pattern matching(const char* text) noexcept { return {text != nullptr ? text : ""}; }
template <class String, detail::when<std::is_class<String>::value> = 0>
pattern matching(const String& text) noexcept {
  return {text.c_str()};
}

namespace detail {

inline cbank_bank_name bank_name_of(const pattern& name) noexcept { return {{}, name.text}; }

template <class Name>
CBANK_DETAIL_CALLS cbank_bank_name bank_name_of(const Name& name) noexcept {
  return {detail::symbol_of(name), nullptr};
}

}  // namespace detail

/// Its own values of some variables on the current device. Unchanged code uses them inside a
/// `scope`, and the kernels of two banks overlap. Creating and destroying one may wait for the
/// device.
class bank {
 public:
  class scope;

  /// Empty, like one that has been moved from. No scope can enter it.
  bank() = default;

  /// Each name is a whole `__constant__` or `__device__` variable (also as a `const void*`), a
  /// cbank constant or its handle, or a `matching`. The bank starts with the values that have been
  /// uploaded or initialised. For other bytes it reads the latest upload of anyone.
  template <class Name, class... More, detail::when<!std::is_same<Name, bank>::value> = 0>
  // Inlined, so that the linker cannot swap this binary for another.
  __attribute__((always_inline)) explicit bank(const Name& name, const More&... more) {
    const cbank_bank_name names[] = {detail::bank_name_of(name), detail::bank_name_of(more)...};
    detail::check(cbank_bank_create(cbank_bank_needs_linking_with_cbank_banks(), names,
                                    1 + sizeof...(More), &bank_));
  }

  bank(bank&& other) noexcept : bank_(other.release()) {}
  CBANK_DETAIL_CALLS bank& operator=(bank&& other) noexcept {
    cbank_bank* const taken = other.release();
    cbank_bank_destroy(bank_);
    bank_ = taken;
    return *this;
  }
  /// Waits for the bank's work. Its scopes must have ended. Its graphs keep its values.
  CBANK_DETAIL_CALLS ~bank() { cbank_bank_destroy(bank_); }

  explicit operator bool() const noexcept { return bank_ != nullptr; }

 private:
  cbank_bank* release() noexcept {
    cbank_bank* const released = bank_;
    bank_ = nullptr;
    return released;
  }

  cbank_bank* bank_ = nullptr;
};

/// While it lives, this thread's launches, symbol copies and `cbank::set` use the bank's constants.
/// Scopes nest: a variable belongs to the innermost bank that names it.
class bank::scope {
 public:
  /// Throws unless the bank's device is the current one.
  CBANK_DETAIL_KEEP("give the scope a name, or it ends at once")
  CBANK_DETAIL_CALLS explicit scope(const bank& entered) {
    detail::check(cbank_scope_enter(entered.bank_, &scope_));
  }
  explicit scope(const bank&&) = delete;
  scope(const scope&) = delete;
  scope& operator=(const scope&) = delete;
  CBANK_DETAIL_CALLS ~scope() { cbank_scope_leave(scope_); }

 private:
  cbank_scope* scope_ = nullptr;
};

}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES

#endif
