// The driver's symbols that the layer defines, and cuGetProcAddress, which hands out the same
// functions. cudart takes all its calls from there (seen, not documented).

#include <dlfcn.h>

#include <algorithm>
#include <array>

#include "isolate/notes.hpp"
#include "runtime/fronts/driver/routes.hpp"

namespace cbank::runtime::layer {
namespace {

PFN_cuGetProcAddress_v12000 real_look_up() noexcept {
  static std::atomic<void*> known{nullptr};
  if (known == nullptr) {
    driver_library = isolate::driver_name;
    known = dlsym(dlopen(isolate::driver_name, RTLD_LAZY), "cuGetProcAddress_v2");
  }
  return reinterpret_cast<PFN_cuGetProcAddress_v12000>(known.load());
}

struct form {
  void* real() {
    if (found.load(std::memory_order_relaxed) == nullptr)
      found = real_function(name, version, per_thread);
    return found.load(std::memory_order_relaxed);
  }

  const char* name;
  int version;
  bool per_thread;
  std::atomic<void*> found{nullptr};
};

struct listed_form {
  form* driver_form;
  void* entry_point;
};

}  // namespace

void* real_function(const char* name, int version, bool per_thread) noexcept {
  constexpr int first_per_thread = 7000;
  void* function = nullptr;
  const PFN_cuGetProcAddress_v12000 look_up = real_look_up();
  if (look_up == nullptr) return nullptr;
  const CUresult status =
      per_thread ? look_up(name, &function, std::max(version, first_per_thread),
                           CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, nullptr)
                 : look_up(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
  return status == CUDA_SUCCESS ? function : nullptr;
}

// cuda.h makes macros of many of these names, so each is only ever pasted or quoted.
#define CBANK_CALL(name, suffix, version, ...) \
  CBANK_FORM(name##suffix, #name, version, false, __VA_ARGS__)
#define CBANK_BLOCKING(name, suffix, version, ...)             \
  CBANK_FORM(name##suffix, #name, version, false, __VA_ARGS__) \
  CBANK_FORM(name##suffix##_ptds, #name, version, true, __VA_ARGS__)
#define CBANK_STREAMED(name, suffix, version, ...)             \
  CBANK_FORM(name##suffix, #name, version, false, __VA_ARGS__) \
  CBANK_FORM(name##suffix##_ptsz, #name, version, true, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming, misc-const-correctness,
// readability-non-const-parameter)
#define CBANK_FORM(symbol, name, version, per_thread, parameters, arguments, ...)              \
  static constinit form form_of_##symbol{name, version, per_thread};                           \
  [[gnu::visibility("default")]] CUresult entry_of_##symbol parameters asm(#symbol);           \
  CUresult entry_of_##symbol parameters {                                                      \
    auto* const real = reinterpret_cast<CUresult(*) parameters>(form_of_##symbol.real());      \
    if (real == nullptr) return CUDA_ERROR_NOT_SUPPORTED;                                      \
    const auto make = [&] { return real arguments; };                                          \
    const std::function<CUresult()> maker = std::ref(make);                                    \
    const driver_call call{name, per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY, maker}; \
    return __VA_ARGS__;                                                                        \
  }
#include "runtime/fronts/driver/calls.def"
#undef CBANK_FORM
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming, misc-const-correctness,
// readability-non-const-parameter)

[[gnu::visibility("default")]] CUresult look_up(
    const char* name, void** out, int version, cuuint64_t flags,
    CUdriverProcAddressQueryResult* result) asm("cuGetProcAddress_v2");
[[gnu::visibility("default")]] CUresult look_up_without_result(
    const char* name, void** out, int version, cuuint64_t flags) asm("cuGetProcAddress");

CUresult look_up(const char* name, void** out, int version, cuuint64_t flags,
                 CUdriverProcAddressQueryResult* result) {
  const PFN_cuGetProcAddress_v12000 real = real_look_up();
  const CUresult status =
      real != nullptr ? real(name, out, version, flags, result) : CUDA_ERROR_NOT_SUPPORTED;
  if (status != CUDA_SUCCESS || *out == nullptr) return status;
  if (std::string_view(name) == "cuGetProcAddress") {
    *out = version >= 12000 ? reinterpret_cast<void*>(look_up)
                            : reinterpret_cast<void*>(look_up_without_result);
    return status;
  }
#define CBANK_FORM(symbol, ...) \
  listed_form{&form_of_##symbol, reinterpret_cast<void*>(entry_of_##symbol)},
  static const std::array all{
#include "runtime/fronts/driver/calls.def"
  };
#undef CBANK_FORM
  const bool per_thread = (flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0;
  const listed_form* best = nullptr;
  for (const listed_form& listed : all) {
    if (std::string_view(listed.driver_form->name) != name ||
        listed.driver_form->version > version || (listed.driver_form->per_thread && !per_thread))
      continue;
    if (best == nullptr || listed.driver_form->version >= best->driver_form->version)
      best = &listed;
  }
  if (best == nullptr) return status;
  // A name may have passed to another call, as cuGraphInstantiate has.
  const auto is_answer = [&](const listed_form& listed) {
    return listed.driver_form->real() == *out;
  };
  const listed_form* const same = is_answer(*best) ? best : std::ranges::find_if(all, is_answer);
  if (same != all.end()) {
    *out = same->entry_point;
  } else {
    unknown_form = best->driver_form->name;
  }
  return status;
}

CUresult look_up_without_result(const char* name, void** out, int version, cuuint64_t flags) {
  const CUresult status = look_up(name, out, version, flags, nullptr);
  return status == CUDA_SUCCESS && *out == nullptr ? CUDA_ERROR_NOT_FOUND : status;
}

}  // namespace cbank::runtime::layer
