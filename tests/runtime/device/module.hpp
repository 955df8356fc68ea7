#pragma once

// Device code that is loaded at run time, on the GPU or on the simulator.

#include <cuda.h>
#include <dlfcn.h>

#include <string>

#include "device/rig.hpp"

namespace probe {

/// Calls the driver, which the tests do not link.
template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  using finder = CUresult (*)(const char*, void**, int, cuuint64_t, void*);
  void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = nullptr;
  reinterpret_cast<finder>(dlsym(library, "cuGetProcAddress_v2"))(name, &function, 12000, 0,
                                                                  nullptr);
  EXPECT_EQ(reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...), CUDA_SUCCESS)
      << name;
}

/// A line of PTX. `initial` is a list of bytes.
inline std::string variable(const std::string& symbol, std::size_t size,
                            const std::string& initial = "0") {
  return ".const .align 8 .b8 " + symbol + "[" + std::to_string(size) + "] = {" + initial + "};\n";
}

/// A line of PTX: the kernel `peek(int* out)`, which reads the module's first variable.
inline std::string peek(const std::string& symbol) {
  return ".visible .entry peek(.param .u64 out) { .reg .b32 %word; .reg .b64 %to; "
         "ld.param.u64 %to, [out]; ld.const.u32 %word, [" +
         symbol + "]; st.u32 [%to], %word; ret; }\n";
}

/// `Handle` is CUlibrary or CUmodule.
template <class Handle>
class loaded {
 public:
  explicit loaded(const std::string& variables) {
    const std::string ptx = ".version 7.0\n.target sm_75\n.address_size 64\n" + variables;
    EXPECT_CUDA(cudaFree(nullptr));
    if constexpr (is_library) {
      call_driver("cuLibraryLoadData", &handle_, ptx.c_str(), nullptr, nullptr, 0U, nullptr,
                  nullptr, 0U);
    } else {
      call_driver("cuModuleLoadData", &handle_, ptx.c_str());
    }
  }
  loaded(const loaded&) = delete;
  loaded& operator=(const loaded&) = delete;
  ~loaded() { call_driver(is_library ? "cuLibraryUnload" : "cuModuleUnload", handle_); }

  operator Handle() const { return handle_; }

  /// The start of a variable, as the stream's next kernel would see it.
  template <class T>
  T read(const char* symbol, cudaStream_t on = nullptr) const {
    void* address = nullptr;
    call_driver(is_library ? "cuLibraryGetGlobal" : "cuModuleGetGlobal", &address, nullptr, handle_,
                symbol);
    const pinned<T> value;
    EXPECT_CUDA(cudaMemcpyAsync(value.get(), address, sizeof(T), cudaMemcpyDefault, on));
    EXPECT_CUDA(cudaStreamSynchronize(on));
    return value[0];
  }

 private:
  static constexpr bool is_library = std::is_same_v<Handle, CUlibrary>;

  Handle handle_ = nullptr;
};

}  // namespace probe
