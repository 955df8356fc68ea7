#pragma once

// Tables and buffers: arrays in global memory that are declared and set as constants are.

#include <cbank/detail/declare.hpp>

/// An array of any length in global memory that kernels read, with its address and length in
/// each file's bank. Prefer it to a constant when the index is computed at run time.
#define CBANK_TABLE(type, name) CBANK_DETAIL_TABLE(table, type, name)

/// The same for data that kernels also write.
#define CBANK_BUFFER(type, name) CBANK_DETAIL_TABLE(buffer, type, name)

#define CBANK_DETAIL_TABLE(kind, type, name)                                               \
  CBANK_DETAIL_BEGIN(type, name);                                                          \
  CBANK_DETAIL_CHECK_TYPE(name##_cbank_type, #name);                                       \
  static_assert(                                                                           \
      !::cbank::detail::meta::is_array<name##_cbank_type>::value &&                        \
          !::cbank::detail::meta::is_volatile<name##_cbank_type>::value &&                 \
          alignof(name##_cbank_type) <= 256,                                               \
      "cbank: the entries of " #name                                                       \
      " must not be arrays (use a struct), be volatile, or be aligned to over 256 bytes"); \
  static_assert(__alignof__(CBANK_DETAIL_PREFIX(name)) <= 256,                             \
                "cbank: a table's storage is aligned to 256 bytes, and no more");          \
  CBANK_DETAIL_ENTRY(name)                                                                 \
  CBANK_DETAIL_OBJECT(CBANK_ALL_FILES, ::cbank::kind<name##_cbank_type>, name,             \
                      sizeof(name##_cbank_type), CBANK_DETAIL_ENTRY_ADDRESS(name), )

// A table's own size is always 16. This tells the runtime an entry's size in device code.
#if defined(__CUDACC_RTC__)
#define CBANK_DETAIL_ENTRY(name) \
  CBANK_DETAIL_IN_ALL_FILES(__device__ char name##_cbank_entry[sizeof(name##_cbank_type)])
#elif defined(__CUDACC__)
#define CBANK_DETAIL_ENTRY(name) \
  static __device__ char name##_cbank_entry[sizeof(name##_cbank_type)];
#define CBANK_DETAIL_ENTRY_ADDRESS(name) &name##_cbank_entry
#else
#define CBANK_DETAIL_ENTRY(name)
#define CBANK_DETAIL_ENTRY_ADDRESS(name) nullptr
#endif

namespace cbank {
namespace detail {

#if defined(__CUDA_ARCH__)
// Storage is aligned to 256 bytes, so an entry is aligned to any word that divides its size.
template <std::size_t Size>
using widest_word = meta::conditional_t<
    Size % 16 == 0, uint4,
    meta::conditional_t<
        Size % 8 == 0, uint2,
        meta::conditional_t<Size % 4 == 0, unsigned,
                            meta::conditional_t<Size % 2 == 0, unsigned short, unsigned char>>>>;
#endif

/// Reads through the read-only cache, which the compiler would not choose for a plain pointer.
template <class T>
CBANK_DETAIL_INLINE T load_read_only(const T* entry) {
#if defined(__CUDA_ARCH__)
  using word = widest_word<sizeof(T)>;
  constexpr std::size_t count = sizeof(T) / sizeof(word);
  word words[count];
#pragma unroll
  for (std::size_t i = 0; i < count; ++i)
    words[i] = __ldg(reinterpret_cast<const word*>(entry) + i);
  uninitialised<T> result;
  memcpy(static_cast<void*>(&result.value), words, sizeof(T));
  return result.value;
#else
  return *entry;
#endif
}

/// The 16 bytes that the runtime writes into each file's bank.
template <class T>
class descriptor {
 public:
  CBANK_DETAIL_INLINE T* data() const noexcept { return data_; }
  CBANK_DETAIL_INLINE std::size_t size() const noexcept { return size_; }
  CBANK_DETAIL_INLINE bool empty() const noexcept { return size_ == 0; }
  CBANK_DETAIL_INLINE T* begin() const noexcept { return data_; }
  CBANK_DETAIL_INLINE T* end() const noexcept { return data_ + size_; }

 private:
  T* data_;
  std::size_t size_;
};

}  // namespace detail

/// The type of a `CBANK_TABLE`.
template <class T>
struct table : detail::descriptor<const T> {
  using value_type = T;

  template <class Index>
  CBANK_DETAIL_INLINE T operator[](Index index) const {
    return detail::load_read_only(this->data() + index);
  }
};

/// The type of a `CBANK_BUFFER`.
template <class T>
struct buffer : detail::descriptor<T> {
  using value_type = T;

  template <class Index>
  CBANK_DETAIL_INLINE T& operator[](Index index) const {
    T* const entry = this->data() + index;
#if defined(__CUDA_ARCH__) && (defined(__NVCC__) || defined(__CUDACC_RTC__))
    __builtin_assume(__isGlobal(entry));  // Global loads and atomics, not generic ones.
#endif
    return *entry;
  }
};

}  // namespace cbank
