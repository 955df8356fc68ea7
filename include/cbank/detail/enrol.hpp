#pragma once

// How a declaration reaches the runtime's catalogue. Each file gives the address of its own host
// stand-in, through which that file's cudart finds the device copy.

#include <cbank/detail/abi.hpp>
#include <cbank/detail/traits.hpp>
#include <cbank/detail/type_id.hpp>

#if defined(__CUDACC__)
#include <cbank/detail/cudart.hpp>
#endif

namespace cbank {
namespace detail {

// What follows is static, not inline: an inline function could bind to another library's cudart.

__attribute__((unused)) static cbank_module* this_file;

#if defined(__CUDACC__)

static int find_address(void** address, const void* stand_in) {
  return keeping_last_error([=] { return cudaGetSymbolAddress(address, stand_in); });
}

static int find_size(std::size_t* bytes, const void* stand_in) {
  return keeping_last_error([=] { return cudaGetSymbolSize(bytes, stand_in); });
}

#if defined(__CUDA_ARCH_LIST__)
#define CBANK_DETAIL_ARCHITECTURES CBANK_DETAIL_TEXT(__CUDA_ARCH_LIST__)
#else
#define CBANK_DETAIL_ARCHITECTURES ""
#endif
__attribute__((unused)) static const cbank_cudart this_cudart{
    select_device, find_address, find_size, nullptr, CBANK_DETAIL_ARCHITECTURES};

// dlclose runs this before cudart unloads the file's device code; the declarations go after it.
__attribute__((destructor)) static void close_file() { cbank_close_file(&this_file); }

#define CBANK_DETAIL_CUDART &::cbank::detail::this_cudart
#else
#define CBANK_DETAIL_CUDART nullptr
#endif

/// What `CBANK_DETAIL_HERE` gives.
struct source_place {
  const char* file;
  unsigned line;
  unsigned flags;
};

/// The key of a CBANK_SHARE: the compiler spells the variable's name, however the user did.
template <class Pointer, Pointer Variable>
struct named {};

/// A type that is less aligned than a pointer holds none. A packed struct may, but not as its
/// initialiser, and this flag is only about initialisers.
template <class T, class Element = std::remove_all_extents_t<T>>
using pointer_flag =
    std::integral_constant<unsigned,
                           (alignof(Element) < alignof(void*) || std::is_arithmetic<Element>::value)
                               ? unsigned{cbank_has_no_pointer}
                               : 0U>;

__attribute__((noinline, unused)) static void enrol(const cbank_declaration& declaration) noexcept {
  // Made at the first declaration, so it is destroyed after every ordinary static object.
  static struct file_end {
    ~file_end() { cbank_end_file(&this_file); }
  } at_exit;
  cbank_declare(&this_file, &declaration);
#if defined(__CUDACC__)
  cbank_await_code(&this_cudart);
#endif
}

}  // namespace detail
}  // namespace cbank

#define CBANK_DETAIL_ADDRESS(...) ::cbank::detail::address(__builtin_addressof(__VA_ARGS__))

// A key holds the qualified name. gcc and clang agree on a mangled type's.
#define CBANK_DETAIL_TYPE_KEY(...) (CBANK_DETAIL_TYPE_ID(__VA_ARGS__), nullptr)

#if defined(CBANK_STATIC)
#define CBANK_DETAIL_RUNTIME_FLAG \
  unsigned { cbank_is_static }
#else
#define CBANK_DETAIL_RUNTIME_FLAG 0U
#endif

// A file, a line and flags.
#define CBANK_DETAIL_HERE \
  __FILE__, __LINE__,     \
      (__INCLUDE_LEVEL__ == 0 ? unsigned{cbank_in_main_file} : 0U) | CBANK_DETAIL_RUNTIME_FLAG

// The priority puts enrolment ahead of every ordinary static initialiser. Each declaration has a
// function of its own, since gcc takes quadratic time over one long initialiser; so does nvcc's
// device pass over typeid.
//
// `object` and `key` are in parentheses, and the rest are the members of `cbank_declaration` from
// `probe` to `flags`. The device pass still sees the address taken: without that, clang folds the
// initialiser into kernels.
#if defined(__CUDA_ARCH__)
#define CBANK_DETAIL_ENROL(label, object, initial, entry_size, key, probe, entry, ...) \
  __attribute__((constructor(101))) static void label() {                              \
    const void* const seen[] = {CBANK_DETAIL_ADDRESS object, initial, probe, entry};   \
    static_cast<void>(seen);                                                           \
  }                                                                                    \
  static_assert(true, "takes the semicolon")
#else
#define CBANK_DETAIL_ENROL(label, object, initial, entry_size, key, ...) \
  __attribute__((constructor(101))) static void label() {                \
    static const cbank_declaration cbank_this{                           \
        initial,                                                         \
        sizeof(decltype object),                                         \
        entry_size,                                                      \
        CBANK_DETAIL_BARE(key),                                          \
        CBANK_DETAIL_TYPE_ID(::cbank::detail::bare<decltype object>),    \
        __VA_ARGS__,                                                     \
        __BASE_FILE__,                                                   \
        cbank_declaration_mark,                                          \
        CBANK_DETAIL_ADDRESS object};                                    \
    ::cbank::detail::enrol(cbank_this);                                  \
  }                                                                      \
  static_assert(true, "takes the semicolon")
#endif

#if CBANK_DETAIL_RDC
// Two device links in one binary give two copies and one stand-in. Only device code can tell.
#define CBANK_DETAIL_PROBE(label, ...) \
  static __device__ const void* label = ::cbank::detail::address(&__VA_ARGS__);
#define CBANK_DETAIL_PROBE_ADDRESS(label) &label
#else
#define CBANK_DETAIL_PROBE(label, ...)
#define CBANK_DETAIL_PROBE_ADDRESS(label) nullptr
#endif
