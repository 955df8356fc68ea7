#pragma once

// The macros that declare constants. All go at namespace scope.

#include <cbank/detail/declare.hpp>

/// `CBANK_CONSTANT(type, name)` or `CBANK_CONSTANT(type, name, initialiser)`: a real `__constant__`
/// object whose copies in all files `cbank::set` writes together. Put a type that has commas in
/// parentheses, and an alignment before the macro.
#define CBANK_CONSTANT(type, ...) CBANK_DETAIL_INITIALISED(CBANK_DETAIL_CONSTANT, type, __VA_ARGS__)

/// The same, but private to this file, as a `static __constant__` is.
#define CBANK_LOCAL(type, ...) CBANK_DETAIL_INITIALISED(CBANK_DETAIL_LOCAL, type, __VA_ARGS__)

/// `CBANK_SHARE(name)`, after any `__constant__` declaration: makes the copies of that variable in
/// all files one constant. `name` may be an instance of a variable template.
#define CBANK_SHARE(...) \
  CBANK_DETAIL_SHARE(CBANK_DETAIL_JOIN(cbank_shared_, __COUNTER__), __VA_ARGS__)

/// `CBANK_DECLARE(type, name)` in a header: the `extern` form, which needs -rdc.
#define CBANK_DECLARE(type, name) CBANK_DETAIL_INITIALISED_ONE(CBANK_DETAIL_DECLARE, type, name)

/// `CBANK_DEFINE(type, name)` or `CBANK_DEFINE(type, name, initialiser)` in one file.
#define CBANK_DEFINE(type, ...)                            \
  CBANK_DETAIL_BY_COUNT(CBANK_DETAIL_DEFINE_, __VA_ARGS__) \
  (CBANK_DETAIL_JOIN(cbank_defined_, __COUNTER__), type, __VA_ARGS__)

// Calls `macro(type, name, = initialiser)`, with `{}` if there is none: without the braces, nvcc
// takes default member values for dynamic initialisation.
#define CBANK_DETAIL_INITIALISED(macro, type, ...) \
  CBANK_DETAIL_BY_COUNT(CBANK_DETAIL_INITIALISED_, __VA_ARGS__)(macro, type, __VA_ARGS__)
#define CBANK_DETAIL_INITIALISED_ONE(macro, type, name) \
  CBANK_DETAIL_BEGIN(type, name);                       \
  macro(name##_cbank_type, name, {})
#define CBANK_DETAIL_INITIALISED_MANY(macro, type, name, ...) \
  CBANK_DETAIL_BEGIN(type, name);                             \
  macro(name##_cbank_type, name, = __VA_ARGS__)
#define CBANK_DETAIL_DEFINE_ONE(label, type, name) CBANK_DETAIL_DEFINE(label, type, name, {})
#define CBANK_DETAIL_DEFINE_MANY(label, type, name, ...) \
  CBANK_DETAIL_DEFINE(label, type, name, = __VA_ARGS__)

#define CBANK_DETAIL_CONSTANT(type, name, ...) \
  CBANK_DETAIL_VALUE(CBANK_ALL_FILES, type, name, __VA_ARGS__)
#define CBANK_DETAIL_LOCAL(type, name, ...) \
  CBANK_DETAIL_VALUE(CBANK_ONE_FILE, type, name, __VA_ARGS__)
#define CBANK_DETAIL_VALUE(scope, type, name, ...)                                                 \
  CBANK_DETAIL_CHECK_TYPE(type, #name);                                                            \
  static_assert(!::cbank::detail::meta::is_volatile<type>::value,                                  \
                "cbank: " #name                                                                    \
                " need not be volatile: each kernel sees the last set. Drop volatile, or declare " \
                "it plainly and add CBANK_SHARE(" #name ")");                                      \
  CBANK_DETAIL_OBJECT(scope, type, name, 0, nullptr, __VA_ARGS__)

// There is no second object with the initialiser. The stand-in is passed in its place, so enrolment
// leaves the stand-in as it is.
#define CBANK_DETAIL_SHARE(label, ...)                                                            \
  CBANK_DETAIL_CHECK_TYPE(decltype(__VA_ARGS__), #__VA_ARGS__);                                   \
  CBANK_DETAIL_PROBE(CBANK_DETAIL_JOIN(label, _probe), __VA_ARGS__)                               \
  CBANK_DETAIL_ENROL(                                                                             \
      label, (__VA_ARGS__), CBANK_DETAIL_ADDRESS(__VA_ARGS__), 0,                                 \
      CBANK_DETAIL_TYPE_KEY(::cbank::detail::named<decltype(&__VA_ARGS__), &__VA_ARGS__>),        \
      CBANK_DETAIL_PROBE_ADDRESS(CBANK_DETAIL_JOIN(label, _probe)), nullptr, CBANK_DETAIL_CUDART, \
      CBANK_DETAIL_HERE | unsigned{cbank_is_shared})

// A definition takes its type and place from the declaration, so `name` may be qualified.
#define CBANK_DETAIL_PLACE(name)                                                                \
  __attribute__((unused)) static constexpr ::cbank::detail::source_place name##_cbank_declared{ \
      CBANK_DETAIL_HERE};
#define CBANK_DETAIL_DEFINITION(label, type, name, object, ...)                                    \
  static_assert(::cbank::detail::meta::is_same<CBANK_DETAIL_BARE(type), name##_cbank_type>::value, \
                "cbank: CBANK_DECLARE gave " #name " another type");                               \
  CBANK_DETAIL_CHECK_TYPE(name##_cbank_type, #name);                                               \
  static name##_cbank_type CBANK_DETAIL_JOIN(label, _initial) __VA_ARGS__;                         \
  CBANK_DETAIL_ENROL(                                                                              \
      label, (object), CBANK_DETAIL_ADDRESS(CBANK_DETAIL_JOIN(label, _initial)), 0,                \
      CBANK_DETAIL_TAG_KEY(name), nullptr, nullptr, CBANK_DETAIL_CUDART,                           \
      name##_cbank_declared.file, name##_cbank_declared.line,                                      \
      name##_cbank_declared.flags | ::cbank::detail::pointer_flag<name##_cbank_type>::value)

#if !defined(__CUDACC__)

#define CBANK_DETAIL_DECLARE(type, name, ...)                                                 \
  CBANK_DETAIL_STAND_IN(type, name, )                                                         \
  CBANK_DETAIL_TAG(name)                                                                      \
  CBANK_DETAIL_PLACE(name)                                                                    \
  CBANK_DETAIL_ENROL(name##_cbank_enrol, (name), nullptr, 0, CBANK_DETAIL_KEY(name), nullptr, \
                     nullptr, CBANK_DETAIL_CUDART, CBANK_DETAIL_HERE)
#define CBANK_DETAIL_DEFINE(label, type, name, ...) \
  CBANK_DETAIL_DEFINITION(label, type, name, CBANK_DETAIL_JOIN(label, _initial), __VA_ARGS__)

#elif defined(__CUDACC_RTC__)

// No link joins this module to the program's definition: it has its own copy, to be attached.
#define CBANK_DETAIL_DECLARE CBANK_DETAIL_CONSTANT
#define CBANK_DETAIL_DEFINE(label, type, name, ...)      \
  static_assert(false, "cbank: under NVRTC, give " #name \
                       " its initialiser with CBANK_CONSTANT, not CBANK_DEFINE")

#elif CBANK_DETAIL_RDC

#define CBANK_DETAIL_DECLARE(type, name, ...)          \
  extern __constant__ CBANK_DETAIL_ALIGNED(type, name) \
  type name;                                           \
  CBANK_DETAIL_TAG(name)                               \
  CBANK_DETAIL_PLACE(name)                             \
  static_assert(true, "takes the semicolon")
#define CBANK_DETAIL_DEFINE(label, type, name, ...)                                              \
  __constant__ CBANK_DETAIL_ALIGNED(name##_cbank_type, name) name##_cbank_type name __VA_ARGS__; \
  CBANK_DETAIL_DEFINITION(label, type, name, name, __VA_ARGS__)

#else

#define CBANK_DETAIL_DECLARE(type, name, ...)                                                 \
  static_assert(false, "cbank: CBANK_DECLARE and CBANK_DEFINE need -rdc=true. Declare " #name \
                       " with CBANK_CONSTANT, which works without it")
#define CBANK_DETAIL_DEFINE(label, type, name, ...) CBANK_DETAIL_DECLARE(type, name, )

#endif
