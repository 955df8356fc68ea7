#pragma once

// Tables of device functions.

#include <cbank/detail/declare.hpp>

/// `CBANK_FUNCTIONS(signature, name, functions...)`: a read-only table of up to 1,000 device
/// functions, called as `name[i](arguments)`. If they are `__host__ __device__`, host code can call
/// `cbank::value(name)[i]`. Put a function whose name has commas in parentheses.
#define CBANK_FUNCTIONS(signature, name, ...)                                                      \
  using name##_cbank_type = CBANK_DETAIL_BARE(signature);                                          \
  CBANK_DETAIL_EACH(CBANK_DETAIL_CHECK_FUNCTION, name, __VA_ARGS__)                                \
  struct CBANK_DETAIL_HIDDEN name##_cbank_tag {                                                    \
    template <class Signature>                                                                     \
    static CBANK_HOST_DEVICE Signature* on_host(std::size_t index) {                               \
      static Signature* const entries[] = {__VA_ARGS__};                                           \
      return entries[index];                                                                       \
    }                                                                                              \
  };                                                                                               \
  using name##_cbank_table = ::cbank::function_table<                                              \
      name##_cbank_type, sizeof(::cbank::detail::one_byte_each<name##_cbank_type>({__VA_ARGS__})), \
      name##_cbank_tag>;                                                                           \
  CBANK_DETAIL_FUNCTION_TABLE(name, __VA_ARGS__)                                                   \
  static_assert(true, "takes the semicolon")

#define CBANK_DETAIL_CHECK_FUNCTION(name, function)                                     \
  static_assert(decltype(::cbank::detail::matches<name##_cbank_type>(function))::value, \
                "cbank: " #function " does not have the signature of the table " #name);

#if defined(__CUDACC__)
#define CBANK_DETAIL_FUNCTION_TABLE(name, ...) \
  CBANK_DETAIL_STORAGE_CBANK_ALL_FILES(const name##_cbank_table name = {{__VA_ARGS__}})
#else
// Naming no function here lets a host-only file include a table of device-only ones.
#define CBANK_DETAIL_FUNCTION_TABLE(name, ...) \
  __attribute__((unused)) static constexpr name##_cbank_table name{};
#endif

namespace cbank {
namespace detail {

template <class Signature>
CBANK_HOST_DEVICE meta::true_type matches(same<Signature>*);
template <class Signature>
CBANK_HOST_DEVICE meta::false_type matches(...);

template <class Signature, std::size_t N>
CBANK_HOST_DEVICE char (&one_byte_each(same<Signature>* const (&)[N]))[N];

}  // namespace detail

/// The type of a `CBANK_FUNCTIONS`.
template <class Signature, std::size_t N, class Tag>
struct function_table {
  template <class Index>
  CBANK_DETAIL_INLINE Signature* operator[](Index index) const {
#if defined(__CUDA_ARCH__)
    return device_entries[index];
#else
    return Tag::template on_host<Signature>(static_cast<std::size_t>(index));
#endif
  }

  CBANK_HOST_DEVICE static constexpr std::size_t size() noexcept { return N; }

  Signature* device_entries[N];  ///< Public only so that the table is an aggregate.
};

}  // namespace cbank
