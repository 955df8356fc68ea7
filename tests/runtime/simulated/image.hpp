#pragma once

// Device code for the simulator, and its loads.

#include <cuda_runtime_api.h>

#include "simulated/machine.hpp"

namespace simulated {

/// Gives a variable's address in the load that a kernel belongs to.
using variable_finder = std::function<void*(const std::string& symbol)>;

struct image {
  struct variable {
    const void* shadow = nullptr;
    std::string symbol;
    bool constant = true;
    std::vector<std::byte> initial = {};  ///< Where it has no shadow.
  };
  struct kernel {
    const void* stub;
    std::string symbol;
    /// Takes the arguments at the launch, and returns the work.
    operation (*start)(void** arguments, const variable_finder& find);
  };

  std::vector<variable> variables;
  std::vector<kernel> kernels;
};

std::shared_ptr<const image> image_from_ptx(const char* ptx);

}  // namespace simulated

struct CUfunc_st {
  CUlibrary library = nullptr;
  const simulated::image::kernel* code = nullptr;
  std::map<int, int> attributes = {};
  int cache_preference = 0;
};

struct CUkern_st {
  /// In the current context.
  CUfunction function();

  CUfunc_st pattern;
  std::map<unsigned long long, CUfunc_st> functions = {};
};

struct CUlib_st {
  CUlib_st(const simulated::image& loaded, bool by_cudart);
  explicit CUlib_st(std::shared_ptr<const simulated::image> own);
  CUlib_st(const CUlib_st&) = delete;
  CUlib_st& operator=(const CUlib_st&) = delete;
  ~CUlib_st();

  /// In the current context, or null.
  void* address_of(const std::string& symbol, std::size_t* size = nullptr);

  const simulated::image& code;
  const bool is_original;
  std::shared_ptr<const simulated::image> own_code;
  CUcontext only_in = nullptr;  ///< If it stands for a CUmodule.
  std::map<std::string, CUkern_st> kernels;
  /// By context and symbol, with the id of each allocation.
  std::map<std::pair<unsigned long long, std::string>, std::pair<void*, unsigned long long>> copies;
};

/// Nodes are only looked at, never run.
struct CUgraphNode_st {
  CUfunction function = nullptr;
  const void* destination = nullptr;
};

namespace simulated {

/// Makes it the thread's last error.
cudaError_t fail(cudaError_t status);

CUresult launch(CUfunction function, void** arguments, CUstream stream);

/// The loads that the driver has made, besides cudart's own.
std::map<CUlibrary, std::unique_ptr<CUlib_st>>& extra_loads();

}  // namespace simulated
