#pragma once

// How a declaration reaches the registry in libcbank.so. Each file gives the address of its own
// host stand-in (the shadow), through which that file's cudart finds the device copy.

#include <cbank/detail/abi.hpp>
#include <cbank/detail/traits.hpp>
#include <cbank/detail/type_id.hpp>

#if defined(__CUDACC__)
#include <cbank/detail/cudart.hpp>
#endif

namespace cbank {
inline namespace v1 {
namespace detail {

#if defined(__CUDACC__)

// These are static, not inline: an inline function could bind to another library's cudart.

static int resolve_symbol(void** address, const void* symbol) {
  return quietly([=] { return cudaGetSymbolAddress(address, symbol); });
}

__attribute__((unused)) static int measure_symbol(std::size_t* bytes, const void* symbol) {
  return quietly([=] { return cudaGetSymbolSize(bytes, symbol); });
}

#if defined(__CUDA_ARCH_LIST__)
static const cbank_module this_module{resolve_symbol, select_device,
                                      CBANK_DETAIL_TEXT(__CUDA_ARCH_LIST__)};
#else
static const cbank_module this_module{resolve_symbol, select_device, ""};
#endif

// dlclose runs this before cudart unloads the file's device code; the enrolments go after it.
__attribute__((destructor)) static void close_module() { cbank_close_module(&this_module); }

#define CBANK_DETAIL_MODULE &::cbank::detail::this_module, ::cbank::detail::measure_symbol
#else
#define CBANK_DETAIL_MODULE nullptr, nullptr
#endif

/// A declaration, as data that needs no code to build it.
struct declared {
  const void* initial;
  std::size_t size;
  std::size_t entry_size;
  type_id key;
  const char* spelled_key;  ///< In place of `key`.
  type_id type;
  const void* probe;
  const void* entry;
  const cbank_module* module;
  cbank_measurer measure;
  const char* file;
  unsigned line;
  unsigned flags;
  unsigned long long mark;
  const void* object;
};

/// What `CBANK_DETAIL_HERE` gives.
struct source_place {
  const char* file;
  unsigned line;
  unsigned flags;
};

/// The key of a CBANK_SHARE: the compiler spells the variable's name, however the user did.
template <class Pointer, Pointer Variable>
struct named {};

/// A pointer needs its own alignment, except in a packed struct, where none is an initialiser.
template <class T, class Element = std::remove_all_extents_t<T>>
using pointer_flag =
    std::integral_constant<unsigned,
                           (alignof(Element) < alignof(void*) || std::is_arithmetic<Element>::value)
                               ? unsigned{cbank_has_no_pointer}
                               : 0U>;

__attribute__((noinline, unused)) static void enrol(const declared& one) noexcept {
  // Made at the first enrolment, so it is destroyed after every ordinary static object.
  static struct enrolments {
    ~enrolments() { cbank_withdraw_all(&last); }
    cbank_enrolment* last;
  } file{nullptr};
  const cbank_declaration declaration{
      one.object,
      one.initial,
      one.size,
      one.entry_size,
      one.spelled_key != nullptr ? one.spelled_key : mangled(one.key),
      mangled(one.type),
      one.module,
      one.probe};
  // `cbank trim` may have changed them since the compiler saw them.
  const unsigned flags = *static_cast<const volatile unsigned*>(&one.flags);
  const cbank_details details{sizeof details, one.file, one.line, flags, one.measure, one.entry};
  cbank_enrol_in(&file.last, &declaration, &details);
}

}  // namespace detail
}  // namespace v1
}  // namespace cbank

#define CBANK_DETAIL_ADDRESS(...) ::cbank::detail::address(__builtin_addressof(__VA_ARGS__))

// A key holds the qualified name. gcc and clang agree on a mangled type's.
#define CBANK_DETAIL_TYPE_KEY(...) (CBANK_DETAIL_TYPE_ID(__VA_ARGS__), nullptr)

// A file, a line and flags.
#define CBANK_DETAIL_HERE \
  __FILE__, __LINE__, (__INCLUDE_LEVEL__ == 0 ? unsigned{cbank_in_main_file} : 0U)

// The priority puts enrolment ahead of every ordinary static initialiser. Each declaration has a
// function of its own, since gcc takes quadratic time over one long initialiser; so does nvcc's
// device pass over typeid.
//
// `object` and `key` are in parentheses, and the rest are the members of `declared` from `probe`
// to `flags`. The device pass still sees the address taken: without that, clang folds the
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
    static const ::cbank::detail::declared cbank_this{                   \
        initial,                                                         \
        sizeof(decltype object),                                         \
        entry_size,                                                      \
        CBANK_DETAIL_BARE(key),                                          \
        CBANK_DETAIL_TYPE_ID(::cbank::detail::bare<decltype object>),    \
        __VA_ARGS__,                                                     \
        cbank_trim_mark,                                                 \
        CBANK_DETAIL_ADDRESS object};                                    \
    ::cbank::detail::enrol(cbank_this);                                  \
  }                                                                      \
  static_assert(true, "takes the semicolon")
#endif

#if CBANK_DETAIL_RDC
// Two device links in one binary give two copies and one shadow. Only device code can tell.
#define CBANK_DETAIL_PROBE(label, ...) \
  static __device__ const void* label = ::cbank::detail::address(&__VA_ARGS__);
#define CBANK_DETAIL_PROBE_ADDRESS(label) &label
#else
#define CBANK_DETAIL_PROBE(label, ...)
#define CBANK_DETAIL_PROBE_ADDRESS(label) nullptr
#endif
