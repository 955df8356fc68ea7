// The driver's calls for modules, kernels and graph nodes.

#include "simulated/image.hpp"

#include <algorithm>
#include <cstring>

#include "simulated/entry_points.hpp"
#include "simulated/file.hpp"

using namespace simulated;

CUfunction CUkern_st::function() {
  return &functions.try_emplace(gpu().started()->id, pattern).first->second;
}

CUlib_st::CUlib_st(const image& loaded, bool by_cudart) : code(loaded), is_original(by_cudart) {
  for (const image::kernel& one : code.kernels) kernels[one.symbol].pattern = {this, &one};
}

CUlib_st::CUlib_st(std::shared_ptr<const image> own) : CUlib_st(*own, false) {
  own_code = std::move(own);
}

CUlib_st::~CUlib_st() {
  for (const auto& [key, copy] : copies) {
    // A reset may have freed it. Unlike the real driver's, this unload waits for nothing.
    const allocation* const standing = gpu().find(copy.first);
    if (standing != nullptr && standing->id == copy.second) gpu().allocations.erase(copy.first);
  }
}

void* CUlib_st::address_of(const std::string& symbol, std::size_t* size) {
  const auto found = std::ranges::find(code.variables, symbol, &image::variable::symbol);
  if (found == code.variables.end()) return nullptr;
  const std::vector<std::byte>& initial =
      found->shadow != nullptr ? *initial_bytes(found->shadow) : found->initial;
  if (size != nullptr) *size = initial.size();
  if (is_original) return original_copy(found->shadow);
  auto& [copy, id] = copies[{gpu().started()->id, symbol}];
  if (copy == nullptr) {
    gpu().allocate(&copy, initial.size(), false);
    id = gpu().find(copy)->id;
    std::memcpy(copy, initial.data(), initial.size());
  }
  return copy;
}

namespace simulated {
namespace {

CUresult find_variable(void** address, std::size_t* size, CUlibrary in, const char* symbol) {
  CUcontext current = machine::current();
  if (in->only_in != nullptr) machine::current() = in->only_in;
  *address = in->address_of(symbol, size);
  machine::current() = current;
  return *address != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

/// `code` is PTX or an `image`.
CUlibrary load(const void* code) {
  const auto* const text = static_cast<const char*>(code);
  auto fresh = std::strncmp(text, ".version", 8) == 0
                   ? std::make_unique<CUlib_st>(image_from_ptx(text))
                   : std::make_unique<CUlib_st>(*static_cast<const image*>(code), false);
  CUlibrary handle = fresh.get();
  extra_loads()[handle] = std::move(fresh);
  return handle;
}

}  // namespace

CUresult launch(CUfunction function, void** arguments, CUstream stream) {
  gpu().enqueue(stream, function->code->start(arguments, [&](const std::string& symbol) {
    return function->library->address_of(symbol);
  }));
  return CUDA_SUCCESS;
}

std::map<CUlibrary, std::unique_ptr<CUlib_st>>& extra_loads() {
  static auto* const all = new std::map<CUlibrary, std::unique_ptr<CUlib_st>>();
  return *all;
}

void entry_points::add_modules() {
  add("cuLibraryLoadData", [](CUlibrary* out, const void* code, void*, void*, unsigned, void*,
                              void*, unsigned) { return answer(out, load(code)); });
  add("cuModuleLoadData", [](CUlibrary* out, const void* code) {
    *out = load(code);
    return answer(&(*out)->only_in, gpu().started());
  });
  add("cuModuleUnload", [](CUlibrary ended) { return extra_loads().erase(ended), CUDA_SUCCESS; });
  add("cuLibraryUnload", [](CUlibrary ended) { return extra_loads().erase(ended), CUDA_SUCCESS; });
  add("cuLibraryGetGlobal",
      [](void** address, std::size_t* size, CUlibrary in, const char* symbol) {
        return find_variable(address, size, in, symbol);
      });
  add("cuModuleGetGlobal", [](void** address, std::size_t* size, CUlibrary in, const char* symbol) {
    return find_variable(address, size, in, symbol);
  });
  add("cuLibraryGetKernel", [](CUkernel* out, CUlibrary in, const char* symbol) {
    return in->kernels.contains(symbol) ? answer(out, &in->kernels[symbol]) : CUDA_ERROR_NOT_FOUND;
  });
  add("cuKernelGetFunction",
      [](CUfunction* out, CUkernel of) { return answer(out, of->function()); });
  add("cuFuncGetModule", [](CUlibrary* out, CUfunction of) { return answer(out, of->library); });
  add("cuFuncGetAttribute",
      [](int* out, int which, CUfunction of) { return answer(out, of->attributes[which]); });
  add("cuFuncSetAttribute",
      [](CUfunction of, int which, int value) { return answer(&of->attributes[which], value); });
  add("cuFuncSetCacheConfig",
      [](CUfunction of, int preference) { return answer(&of->cache_preference, preference); });
  add("cuLaunchKernelEx", [](const CUlaunchConfig* how, CUfunction function, void** arguments,
                             void**) { return launch(function, arguments, how->hStream); });
  add("cuGraphKernelNodeGetParams", [](CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* out) {
    return node->function != nullptr ? answer(&out->func, node->function)
                                     : CUDA_ERROR_INVALID_VALUE;
  });
  add("cuGraphKernelNodeSetParams", [](CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* next) {
    return answer(&node->function, next->func);
  });
  add("cuGraphExecKernelNodeSetParams",
      [](void*, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* next) {
        return answer(&node->function, next->func);
      });
  add("cuGraphMemcpyNodeGetParams", [](CUgraphNode node, CUDA_MEMCPY3D* out) {
    return answer(&out->dstDevice, reinterpret_cast<CUdeviceptr>(node->destination));
  });
}

}  // namespace simulated
