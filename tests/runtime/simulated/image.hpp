#pragma once

// Device code for the simulator, and its loads.

#include <cuda_runtime_api.h>

#include "simulated/machine.hpp"

namespace simulated {

/// Gives a variable's address in the load that a kernel belongs to.
using variable_finder = std::function<void*(const std::string& symbol)>;

struct image {
  struct variable {
    const void* stand_in = nullptr;
    std::string symbol;
    bool constant = true;
    /// Where it has no stand-in: in PTX, or as a function's `static` variable.
    std::vector<std::byte> initial = {};
    std::string points_to = {};  ///< The variable whose address it starts as, in each load.
  };
  struct kernel {
    const void* stub;
    std::string symbol;
    /// Takes the arguments at the launch, and returns the work.
    operation (*start)(void** arguments, const variable_finder& find);
    std::vector<std::size_t> parameters = {};  ///< Their sizes.
  };

  std::vector<variable> variables;
  std::vector<kernel> kernels;
};

/// The compiler's wrapper, around a fat binary with one cubin that has nothing but the symbols.
class fatbin {
 public:
  explicit fatbin(image given);
  fatbin(const fatbin&) = delete;
  fatbin& operator=(const fatbin&) = delete;

  std::uint32_t magic = 0x466243b1;
  std::uint32_t version = 1;
  const char* container = nullptr;
  const void* units = nullptr;
  const image code;

 private:
  std::string bytes_;
};

/// From now on the driver loads `code` for a real compiler's wrapper.
void stand_in_for(const void* wrapper, std::shared_ptr<const image> code);

std::shared_ptr<const image> image_from_ptx(const char* ptx);

}  // namespace simulated

struct CUfunc_st {
  CUlibrary library = nullptr;
  const simulated::image::kernel* code = nullptr;
  std::map<int, int> attributes = {};
  int cache_preference = 0;
  CUcontext context = nullptr;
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

  /// In the current context, or null. No name stands for the first variable.
  void* address_of(const std::string& symbol, std::size_t* size = nullptr);

  const simulated::image& code;
  const bool is_original;
  std::shared_ptr<const simulated::image> own_code;
  CUcontext only_in = nullptr;  ///< If it stands for a CUmodule.
  std::map<std::string, CUkern_st> kernels;
  /// By context and symbol, with the id of each allocation.
  std::map<std::pair<unsigned long long, std::string>, std::pair<void*, unsigned long long>> copies;
};

namespace simulated {

/// The last function attribute, by the driver's number. The runtime's is one less.
constexpr int shared_memory_mode = 17;

/// Makes it the thread's last error.
cudaError_t fail(cudaError_t status);

CUgraphNode_st kernel_node(CUfunction function, void** arguments);
CUresult launch(CUfunction function, void** arguments, CUstream stream);

// The shape of cudart's calls that name a kernel, or a variable.
cudaError_t with_kernel(const char* call, const void* name,
                        const std::function<void(CUkern_st&)>& work);
cudaError_t with_variable(const char* call, const void* stand_in,
                          const std::function<cudaError_t(std::byte* copy)>& work);

/// The loads that the driver has made, besides cudart's own.
std::map<CUlibrary, std::unique_ptr<CUlib_st>>& extra_loads();

}  // namespace simulated
