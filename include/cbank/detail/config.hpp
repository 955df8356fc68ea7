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
#if !defined(__cpp_exceptions) && !defined(__EXCEPTIONS) && !defined(__CUDA_ARCH__)
#error "cbank reports failures as exceptions: compile this file without -fno-exceptions"
#endif
#if !defined(__GXX_RTTI) && !defined(__CUDA_ARCH__)
#error "cbank names constants through typeid: compile this file without -fno-rtti"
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

#define CBANK_DETAIL_INLINE CBANK_HOST_DEVICE inline __attribute__((always_inline))
#define CBANK_DETAIL_HIDDEN __attribute__((visibility("hidden")))
#define CBANK_DETAIL_EXPORT __attribute__((visibility("default")))
