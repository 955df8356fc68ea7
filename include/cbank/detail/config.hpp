#pragma once

// Which of three kinds of file is being compiled: CUDA source, C++ that can see the toolkit's
// headers, or C++ that cannot. Defining CBANK_HOST_ONLY makes every C++ file the third kind.

#if defined(__CUDACC__)
#define CBANK_HAS_CUDA 1
#elif !defined(CBANK_HOST_ONLY) && __has_include(<cuda_runtime_api.h>)
#define CBANK_HAS_CUDA 1
#else
#define CBANK_HAS_CUDA 0
#endif

#if __cplusplus < 201402L
#error "cbank needs C++14 or later: compile this file with -std=c++14"
#endif

/// Marks a function that kernels and host code share. It is empty outside CUDA source.
#if defined(__CUDACC__)
#define CBANK_HOST_DEVICE __host__ __device__
#else
#define CBANK_HOST_DEVICE
#endif

#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
#define CBANK_DETAIL_RDC 1
#else
#define CBANK_DETAIL_RDC 0
#endif

#if defined(__CUDACC_RTC__)
#define CBANK_DETAIL_INLINE __device__ __forceinline__
#define CBANK_DETAIL_HIDDEN
#else
#define CBANK_DETAIL_INLINE CBANK_HOST_DEVICE inline __attribute__((always_inline))
#define CBANK_DETAIL_HIDDEN __attribute__((visibility("hidden")))
#endif
#define CBANK_DETAIL_EXPORT __attribute__((visibility("default")))

// CBANK_DETAIL_CALLS marks each function that calls the runtime, however indirectly. The linker
// must not merge it with another binary's, which may have another runtime. Nor may it merge one
// that throws with one that aborts.
#if defined(__cpp_exceptions) || defined(__EXCEPTIONS)
#define CBANK_DETAIL_THROWS 1
#define CBANK_DETAIL_CALLS CBANK_DETAIL_HIDDEN
#else
#define CBANK_DETAIL_THROWS 0
#define CBANK_DETAIL_CALLS __attribute__((visibility("hidden"), abi_tag("cbank_aborts")))
#endif

// nvcc also defines __NVCC__ for a .cpp file, which only the host compiler sees.
#if defined(__NVCC__) && defined(__CUDACC__)
#define CBANK_DETAIL_NVCC(...) _Pragma(#__VA_ARGS__)
#else
#define CBANK_DETAIL_NVCC(...)
#endif

// These go around templates with CBANK_DETAIL_CALLS: nvcc warns about the visibility attribute when
// one is instantiated for a local type.
#define CBANK_DETAIL_BEGIN_TEMPLATES \
  CBANK_DETAIL_NVCC(nv_diagnostic push) CBANK_DETAIL_NVCC(nv_diag_suppress 1407)
#define CBANK_DETAIL_END_TEMPLATES CBANK_DETAIL_NVCC(nv_diagnostic pop)

// On the constructor of a guard, so that one without a name draws a warning.
#if defined(__clang__) && !defined(__NVCC__)
#define CBANK_DETAIL_KEEP(advice) __attribute__((warn_unused_result))
#elif __has_cpp_attribute(nodiscard) >= 201907L
#define CBANK_DETAIL_KEEP(advice) [[nodiscard(advice)]]
#else
#define CBANK_DETAIL_KEEP(advice)
#endif

// cbank::static defines CBANK_STATIC, so that no call can bind to libcbank.so.
#if defined(CBANK_STATIC)
#define CBANK_DETAIL_BEGIN_INTERFACE _Pragma("GCC visibility push(hidden)")
#else
#define CBANK_DETAIL_BEGIN_INTERFACE _Pragma("GCC visibility push(default)")
#endif
