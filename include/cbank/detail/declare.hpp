#pragma once

// What the declaring macros expand to: checks on the type, the object, its tag and its enrolment.

#include <cbank/copy_as_bytes.hpp>
#include <cbank/detail/traits.hpp>
#include <cbank/value.hpp>

#if !defined(__CUDACC_RTC__)
#include <cbank/detail/enrol.hpp>
#else
// NVRTC compiles no host code. `cbank::attach` finds a module's variable by its name.
#define CBANK_DETAIL_ENROL(...) static_assert(true, "takes the semicolon")
#define CBANK_DETAIL_PROBE(...)
#endif

namespace cbank {
namespace detail {

/// `cbank::value`, but instantiated only when a tag's `get` is. Most tags are never used.
template <class Deferred, class T>
CBANK_DETAIL_INLINE const T& value_when(const T& name) noexcept {
  return cbank::value(name);
}

CBANK_HOST_DEVICE constexpr std::size_t greater(std::size_t a, std::size_t b) noexcept {
  return a > b ? a : b;
}

CBANK_HOST_DEVICE constexpr bool mentions(const char* text, const char* word) {
  for (; *text != '\0'; ++text) {
    std::size_t same = 0;
    while (word[same] != '\0' && text[same] == word[same]) ++same;
    if (word[same] == '\0') return true;
  }
  return false;
}

/// nvcc hands the host compiler such a type in a form that it cannot parse.
CBANK_HOST_DEVICE constexpr bool has_loose_alignment(const char* type) {
  return (mentions(type, "((aligned(") || mentions(type, "alignas(")) && !mentions(type, "{");
}

}  // namespace detail
}  // namespace cbank

// Whatever the user wrote before the macro lands on this variable, which is never defined. An
// alignment is read back from it. `static` and `template` are errors, which quote its name.
#define CBANK_DETAIL_PREFIX(name) \
  name##_for_static_use_CBANK_LOCAL_and_for_a_template_use_CBANK_SHARE

#if defined(__NVCC__)
#define CBANK_DETAIL_CHECK_ALIGNMENT(text, name)             \
  static_assert(!::cbank::detail::has_loose_alignment(text), \
                "cbank: put the alignment of " #name         \
                " before the macro, not in the type: "       \
                "__align__(16) CBANK_CONSTANT(type, " #name ")");
#else
#define CBANK_DETAIL_CHECK_ALIGNMENT(text, name)
#endif

// The alias keeps a type's commas out of later argument lists.
#if defined(__CUDACC_RTC__)
#define CBANK_DETAIL_BEGIN(type, name)          \
  constexpr char CBANK_DETAIL_PREFIX(name) = 0; \
  using name##_cbank_type = CBANK_DETAIL_BARE(type)
#else
#define CBANK_DETAIL_BEGIN(type, name)                                                        \
  extern char CBANK_DETAIL_PREFIX(name) __attribute__((unused));                              \
  static_assert(__alignof__(CBANK_DETAIL_PREFIX(name)) != 0 && *__builtin_FUNCTION() == '\0', \
                "cbank: declare " #name " at namespace scope, not in a function");            \
  CBANK_DETAIL_CHECK_ALIGNMENT(#type, name)                                                   \
  using name##_cbank_type = CBANK_DETAIL_BARE(type)
#endif

#define CBANK_DETAIL_ALIGNED(type, name) \
  __attribute__((                        \
      aligned(::cbank::detail::greater(alignof(type), __alignof__(CBANK_DETAIL_PREFIX(name))))))

#define CBANK_DETAIL_CHECK_TYPE(type, text)                                                        \
  static_assert(::cbank::detail::is_bytes<type>::value,                                            \
                "cbank: the type of " text                                                         \
                " must be trivially copyable, with no virtual "                                    \
                "function. If its copy constructor only copies, specialise cbank::copy_as_bytes"); \
  static_assert(!::cbank::detail::meta::is_const<type>::value &&                                   \
                    !::cbank::detail::meta::is_reference<type>::value,                             \
                "cbank: the type of " text                                                         \
                " must not be const or a reference: the compiler "                                 \
                "would fold its first value into kernels. Drop const, or, if nothing sets it, "    \
                "leave it a plain __constant__")

// The tag has one type in every file, which `name` has not. CBANK_REF reads through it.
#define CBANK_DETAIL_TAG(name)                            \
  extern "C++" {                                          \
  struct name##_cbank_tag {                               \
    template <class Deferred = void>                      \
    static CBANK_DETAIL_INLINE const auto& get() {        \
      return ::cbank::detail::value_when<Deferred>(name); \
    }                                                     \
  };                                                      \
  }

#define CBANK_DETAIL_TAG_KEY(name) CBANK_DETAIL_TYPE_KEY(void(name##_cbank_tag*))

// A typeid for each constant is slow in gcc, which walks the whole namespace for each. So there the
// key is the enrolling function's name. clang cannot use that, as it leaves out inline namespaces.
#if defined(__clang__)
#define CBANK_DETAIL_KEY CBANK_DETAIL_TAG_KEY
#else
#define CBANK_DETAIL_KEY(name) ({}, __PRETTY_FUNCTION__)
#endif

// In `CBANK_DETAIL_OBJECT`, `scope` is CBANK_ALL_FILES or CBANK_ONE_FILE, and the rest is the
// initialiser.
#define CBANK_DETAIL_FLAG_CBANK_ALL_FILES 0U
#define CBANK_DETAIL_FLAG_CBANK_ONE_FILE \
  unsigned { cbank_is_local }

#if !defined(__CUDACC__)

#define CBANK_DETAIL_STAND_IN(type, name, ...)                                   \
  static type name##_cbank_initial CBANK_DETAIL_ALIGNED(type, name) __VA_ARGS__; \
  static constexpr const auto& name = name##_cbank_initial;
#define CBANK_DETAIL_VARIABLES(scope, type, name, ...) \
  CBANK_DETAIL_STAND_IN(type, name, __VA_ARGS__)

#else

#if CBANK_DETAIL_RDC || !defined(__CUDACC_RTC__)
#define CBANK_DETAIL_PRIVATE static
#else
// The module is one file, and a static variable's symbol could not be told from its name.
#define CBANK_DETAIL_PRIVATE
#endif

#if !CBANK_DETAIL_RDC
#define CBANK_DETAIL_IN_ALL_FILES(...) CBANK_DETAIL_PRIVATE __VA_ARGS__;
#elif defined(__CUDACC_RTC__)
#define CBANK_DETAIL_IN_ALL_FILES(...) inline __VA_ARGS__;
#else
// Linked files share one copy. C++14 has no inline variables, but the compilers accept them. nvcc
// 12 would merge the stand-ins of different shared libraries if they were not hidden.
// clang-format off
#define CBANK_DETAIL_IN_ALL_FILES(...)                       \
  CBANK_DETAIL_NVCC(nv_diagnostic push)                      \
  CBANK_DETAIL_NVCC(nv_diag_suppress 1407, 3033)             \
  _Pragma("GCC diagnostic push")                             \
  _Pragma("GCC diagnostic ignored \"-Wc++17-extensions\"")   \
  _Pragma("GCC diagnostic ignored \"-Wattributes\"")         \
  CBANK_DETAIL_HIDDEN inline __VA_ARGS__;                    \
  _Pragma("GCC diagnostic pop")                              \
  CBANK_DETAIL_NVCC(nv_diagnostic pop)
// clang-format on
#endif

#define CBANK_DETAIL_STORAGE_CBANK_ONE_FILE(...) CBANK_DETAIL_PRIVATE __constant__ __VA_ARGS__;
#define CBANK_DETAIL_STORAGE_CBANK_ALL_FILES(...) \
  CBANK_DETAIL_IN_ALL_FILES(__constant__ __VA_ARGS__)

#if defined(__CUDACC_RTC__)
#define CBANK_DETAIL_VARIABLES(scope, type, name, ...) \
  CBANK_DETAIL_STORAGE_##scope(CBANK_DETAIL_ALIGNED(type, name) type name __VA_ARGS__)
#else
// nvcc drops the initialiser from the stand-in, so host code gets it from a second object.
#define CBANK_DETAIL_VARIABLES(scope, type, name, ...)                                 \
  CBANK_DETAIL_STORAGE_##scope(CBANK_DETAIL_ALIGNED(type, name) type name __VA_ARGS__) \
      CBANK_DETAIL_PROBE_##scope(name##_cbank_probe,                                   \
                                 name) static type name##_cbank_initial __VA_ARGS__;
#endif

#endif

#define CBANK_DETAIL_PROBE_CBANK_ALL_FILES CBANK_DETAIL_PROBE
#define CBANK_DETAIL_PROBE_CBANK_ONE_FILE(...)
#define CBANK_DETAIL_PROBE_ADDRESS_CBANK_ALL_FILES CBANK_DETAIL_PROBE_ADDRESS
#define CBANK_DETAIL_PROBE_ADDRESS_CBANK_ONE_FILE(label) nullptr

#define CBANK_DETAIL_OBJECT(scope, type, name, entry_size, entry, ...)                       \
  CBANK_DETAIL_VARIABLES(scope, type, name, __VA_ARGS__)                                     \
  CBANK_DETAIL_TAG(name)                                                                     \
  CBANK_DETAIL_ENROL(                                                                        \
      name##_cbank_enrol, (name), CBANK_DETAIL_ADDRESS(name##_cbank_initial), entry_size,    \
      CBANK_DETAIL_KEY(name), CBANK_DETAIL_PROBE_ADDRESS_##scope(name##_cbank_probe), entry, \
      CBANK_DETAIL_CUDART,                                                                   \
      CBANK_DETAIL_HERE | CBANK_DETAIL_FLAG_##scope | ::cbank::detail::pointer_flag<type>::value)
