#pragma once

#include <cbank/detail/enrol.hpp>

/// `CBANK_CONSTANT(type, name)` or `CBANK_CONSTANT(type, name, initialiser)`, at namespace scope:
/// a real `__constant__` object whose copies in all files `cbank::set` writes together.
/// Put a type that has commas in parentheses.
#define CBANK_CONSTANT(type, ...) CBANK_DETAIL_INITIALISED(CBANK_DETAIL_CONSTANT, type, __VA_ARGS__)

/// `CBANK_DECLARE(type, name)` in a header: the `extern` form, which needs -rdc.
#define CBANK_DECLARE(type, name) CBANK_DETAIL_INITIALISED_ONE(CBANK_DETAIL_DECLARE, type, name)

/// `CBANK_DEFINE(type, name)` or `CBANK_DEFINE(type, name, initialiser)` in one file.
#define CBANK_DEFINE(type, ...) CBANK_DETAIL_INITIALISED(CBANK_DETAIL_DEFINE, type, __VA_ARGS__)

// Calls `macro(type, name, = initialiser)`, with `{}` if there is none: without the braces, nvcc
// takes default member values for dynamic initialisation. The alias keeps a type's commas out of
// later argument lists.
#define CBANK_DETAIL_INITIALISED(macro, type, ...) \
  CBANK_DETAIL_BY_COUNT(CBANK_DETAIL_INITIALISED_, __VA_ARGS__)(macro, type, __VA_ARGS__)
#define CBANK_DETAIL_INITIALISED_ONE(macro, type, name) \
  using name##_cbank_type = CBANK_DETAIL_BARE(type);    \
  macro(name##_cbank_type, name, {})
#define CBANK_DETAIL_INITIALISED_MANY(macro, type, name, ...) \
  using name##_cbank_type = CBANK_DETAIL_BARE(type);          \
  macro(name##_cbank_type, name, = __VA_ARGS__)

#define CBANK_DETAIL_CONSTANT(type, name, ...) \
  CBANK_DETAIL_CHECK_TYPE(type, name);         \
  CBANK_DETAIL_OBJECT(type, name, 0, __VA_ARGS__)

#define CBANK_DETAIL_DEFINITION(type, name, object, module, ...)  \
  CBANK_DETAIL_CHECK_TYPE(type, name);                            \
  static type name##_cbank_initial __VA_ARGS__;                   \
  CBANK_DETAIL_ENROL(name##_cbank_definition, type, name, object, \
                     __builtin_addressof(name##_cbank_initial), 0, module, nullptr)

#if !defined(__CUDACC__)

#define CBANK_DETAIL_DECLARE(type, name, ...) \
  CBANK_DETAIL_STAND_IN(type, name, );        \
  CBANK_DETAIL_TAG(name);                     \
  CBANK_DETAIL_ENROL(name##_cbank_registrar, type, name, name, nullptr, 0, nullptr, nullptr)
#define CBANK_DETAIL_DEFINE(type, name, ...) \
  CBANK_DETAIL_DEFINITION(type, name, name##_cbank_initial, nullptr, __VA_ARGS__)

#elif CBANK_DETAIL_RDC

#define CBANK_DETAIL_DECLARE(type, name, ...) \
  extern __constant__ type name;              \
  CBANK_DETAIL_TAG(name)
#define CBANK_DETAIL_DEFINE(type, name, ...) \
  __constant__ type name __VA_ARGS__;        \
  CBANK_DETAIL_DEFINITION(type, name, name, &::cbank::detail::this_module, __VA_ARGS__)

#else

#define CBANK_DETAIL_DECLARE(type, name, ...)                                                 \
  static_assert(false, "cbank: CBANK_DECLARE and CBANK_DEFINE need -rdc=true. Declare " #name \
                       " with CBANK_CONSTANT, which works without it")
#define CBANK_DETAIL_DEFINE CBANK_DETAIL_DECLARE

#endif
