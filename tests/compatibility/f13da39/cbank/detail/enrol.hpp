#pragma once

// What a declaration expands to. Each file tells the registry in libcbank.so the address of its
// own host stand-in (the shadow), through which that file's cudart finds the device copy.

#include <cbank/detail/abi.hpp>
#include <cbank/detail/traits.hpp>
#include <cbank/value.hpp>

#include <typeinfo>

namespace cbank {
inline namespace v1 {
namespace detail {

class CBANK_DETAIL_HIDDEN registrar {
 public:
  // Not inlined: a file may declare hundreds of constants, and compile time counts.
  __attribute__((noinline)) registrar(const void* object, const void* initial, std::size_t size,
                                      std::size_t entry_size, const std::type_info& key,
                                      const std::type_info& type, const cbank_module* module,
                                      const void* probe) noexcept {
    const cbank_declaration declaration{object,     initial,     size,   entry_size,
                                        key.name(), type.name(), module, probe};
    enrolment_ = cbank_enrol(&declaration);
  }
  registrar(const registrar&) = delete;
  registrar& operator=(const registrar&) = delete;
  ~registrar() { cbank_withdraw(enrolment_); }

 private:
  cbank_enrolment* enrolment_;
};

#if defined(__CUDACC__)

// These are static, not inline: an inline function could bind to another library's cudart.

static int resolve_symbol(void** address, const void* symbol) {
  const bool was_clear = cudaPeekAtLastError() == cudaSuccess;
  const cudaError_t status = cudaGetSymbolAddress(address, symbol);
  // A file with no code for this GPU is skipped, and must not fail the program's next check.
  if (status != cudaSuccess && was_clear) static_cast<void>(cudaGetLastError());
  return status;
}

static int select_device(int device) {
  const cudaError_t status = device < 0 ? cudaGetDevice(&device) : cudaSuccess;
  return status == cudaSuccess ? cudaSetDevice(device) : status;
}

#if defined(__CUDA_ARCH_LIST__)
static const cbank_module this_module{resolve_symbol, select_device,
                                      CBANK_DETAIL_TEXT(__CUDA_ARCH_LIST__)};
#else
static const cbank_module this_module{resolve_symbol, select_device, ""};
#endif

// dlclose runs this before cudart unloads the file's device code; the registrars go after it.
__attribute__((destructor)) static void close_module() { cbank_close_module(&this_module); }

#endif

}  // namespace detail
}  // namespace v1
}  // namespace cbank

// The key is a mangled type name, on which gcc and clang agree. The priority puts enrolment ahead
// of every ordinary static initialiser.
#define CBANK_DETAIL_ENROL(label, type, name, object, initial, entry_size, module, probe) \
  static const ::cbank::detail::registrar label __attribute__((init_priority(101))) (     \
      __builtin_addressof(object), initial, sizeof(type), entry_size,                     \
      typeid(void(name##_cbank_tag*)), typeid(type), module, probe)

// The tag has one type in every file, which `name` has not. CBANK_REF reads through it.
#define CBANK_DETAIL_TAG(name)                     \
  struct name##_cbank_tag {                        \
    template <class = void>                        \
    static CBANK_DETAIL_INLINE const auto& get() { \
      return ::cbank::value(name);                 \
    }                                              \
  }

#define CBANK_DETAIL_CHECK_TYPE(type, name)                                                    \
  static_assert(__is_trivially_copyable(type), "cbank: the type of " #name                     \
                                               " must be trivially copyable, with no virtual " \
                                               "function");                                    \
  static_assert(std::is_same<type, ::cbank::detail::bare<type>>::value,                        \
                "cbank: the type of " #name                                                    \
                " must not be const, volatile or a reference: the "                            \
                "compiler would fold its first value into kernels")

#if !defined(__CUDACC__)

#define CBANK_DETAIL_STAND_IN(type, name, ...) \
  static type name##_cbank_host __VA_ARGS__;   \
  static constexpr const type& name = name##_cbank_host

#define CBANK_DETAIL_OBJECT(type, name, entry_size, ...)                                  \
  CBANK_DETAIL_STAND_IN(type, name, __VA_ARGS__);                                         \
  CBANK_DETAIL_TAG(name);                                                                 \
  CBANK_DETAIL_ENROL(name##_cbank_registrar, type, name, name, __builtin_addressof(name), \
                     entry_size, nullptr, nullptr)

#else

#if !CBANK_DETAIL_RDC
#define CBANK_DETAIL_STORAGE(...) static __constant__ __VA_ARGS__;
#define CBANK_DETAIL_PROBE(name)
#define CBANK_DETAIL_PROBE_ADDRESS(name) nullptr
#else
// Linked files share one copy. C++14 has no inline variables, but the compilers accept them. nvcc
// 12 would merge the shadows of different shared libraries if they were not hidden.
#if defined(__NVCC__)
#define CBANK_DETAIL_NVCC(...) _Pragma(#__VA_ARGS__)
#else
#define CBANK_DETAIL_NVCC(...)
#endif
// clang-format off
#define CBANK_DETAIL_STORAGE(...)                            \
  CBANK_DETAIL_NVCC(nv_diagnostic push)                      \
  CBANK_DETAIL_NVCC(nv_diag_suppress 1407, 3033)             \
  _Pragma("GCC diagnostic push")                             \
  _Pragma("GCC diagnostic ignored \"-Wc++17-extensions\"")   \
  _Pragma("GCC diagnostic ignored \"-Wattributes\"")         \
  CBANK_DETAIL_HIDDEN inline __constant__ __VA_ARGS__;       \
  _Pragma("GCC diagnostic pop")                              \
  CBANK_DETAIL_NVCC(nv_diagnostic pop)
// clang-format on
// Two device links in one binary give two copies and one shadow. Only device code can tell.
#define CBANK_DETAIL_PROBE(name) static __device__ const void* name##_cbank_probe = &name;
#define CBANK_DETAIL_PROBE_ADDRESS(name) &name##_cbank_probe
#endif

// nvcc drops the initialiser from the shadow, so host code gets it from a second object. The
// registrar stays visible to the device pass: without it clang folds the initialiser into kernels.
#define CBANK_DETAIL_OBJECT(type, name, entry_size, ...)                    \
  CBANK_DETAIL_STORAGE(type name __VA_ARGS__)                               \
  CBANK_DETAIL_PROBE(name)                                                  \
  static type name##_cbank_initial __VA_ARGS__;                             \
  CBANK_DETAIL_TAG(name);                                                   \
  CBANK_DETAIL_ENROL(name##_cbank_registrar, type, name, name,              \
                     __builtin_addressof(name##_cbank_initial), entry_size, \
                     &::cbank::detail::this_module, CBANK_DETAIL_PROBE_ADDRESS(name))

#endif
