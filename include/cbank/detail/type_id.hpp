#pragma once

// A type's mangled name, which is the same from gcc and clang, with RTTI and without.

#include <cbank/detail/config.hpp>
#include <cbank/detail/declaration.hpp>

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {
namespace detail {

constexpr cbank_type_id id_of(const std::type_info* info) noexcept { return {info, nullptr}; }
constexpr cbank_type_id id_of(const char* (*symbol)()) noexcept { return {nullptr, symbol}; }

inline const char* mangled(const cbank_type_id& type) noexcept {
  return type.info != nullptr ? type.info->name() : type.symbol();
}

#if defined(__GXX_RTTI)

#define CBANK_DETAIL_TYPE_ID(...) ::cbank::detail::id_of(&typeid(__VA_ARGS__))

#else

/// This function's own symbol, which holds `T`. Compilers spell __PRETTY_FUNCTION__ each in its own
/// way, and without RTTI only the assembler is told a mangled name.
template <class T>
CBANK_DETAIL_HIDDEN const char* type_symbol() {
  const char* text = nullptr;
#define CBANK_DETAIL_OWN_SYMBOL ".pushsection .rodata\n2: .asciz \"%c1\"\n.popsection\n"
#if defined(__CUDA_ARCH__)
#elif defined(__x86_64__)
  __asm__(CBANK_DETAIL_OWN_SYMBOL "{leaq 2b(%%rip), %0|lea %0, [rip + 2b]}"
          : "=r"(text)
          : "i"(&type_symbol<T>));
#elif defined(__aarch64__)
  __asm__(CBANK_DETAIL_OWN_SYMBOL "adrp %0, 2b\nadd %0, %0, :lo12:2b"
          : "=r"(text)
          : "S"(&type_symbol<T>));
#else
#error "cbank needs RTTI on this processor: compile this file without -fno-rtti"
#endif
  return text;
}

#define CBANK_DETAIL_TYPE_ID(...) ::cbank::detail::id_of(&::cbank::detail::type_symbol<__VA_ARGS__>)

#endif

}  // namespace detail
}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES
