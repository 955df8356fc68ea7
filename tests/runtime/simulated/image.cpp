// The driver's calls for modules and kernels.

#include "simulated/image.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "simulated/entry_points.hpp"
#include "simulated/file.hpp"
#include "symbols/fatbin_headers.hpp"

using namespace simulated;

CUfunction CUkern_st::function() {
  CUfunction own = &functions.try_emplace(gpu().started()->id, pattern).first->second;
  own->context = gpu().started();
  return own;
}

CUlib_st::CUlib_st(const image& loaded, bool by_cudart) : code(loaded), is_original(by_cudart) {
  for (const image::kernel& kernel : code.kernels) kernels[kernel.symbol].pattern = {this, &kernel};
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
  if (symbol.empty()) return address_of(code.variables.front().symbol, size);
  const auto found = std::ranges::find(code.variables, symbol, &image::variable::symbol);
  if (found == code.variables.end()) return nullptr;
  const std::vector<std::byte>& initial =
      found->stand_in != nullptr ? *initial_bytes(found->stand_in) : found->initial;
  if (size != nullptr) *size = initial.size();
  auto& [copy, id] = copies[{gpu().started()->id, symbol}];
  if (copy != nullptr) return copy;
  if (is_original && found->stand_in != nullptr) {
    copy = original_copy(found->stand_in);
  } else {
    copy = gpu().load_variable(initial);
    id = gpu().find(copy)->id;
  }
  if (!found->points_to.empty()) *static_cast<void**>(copy) = address_of(found->points_to);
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

CUresult count_kernels(unsigned* out, CUlibrary in) {
  return answer(out, static_cast<unsigned>(in->kernels.size()));
}

std::map<const void*, std::shared_ptr<const image>>& real_wrappers() {
  static auto* const all = new std::map<const void*, std::shared_ptr<const image>>();
  return *all;
}

/// `code` is PTX, a `fatbin` or a real wrapper.
CUlibrary load(const void* code) {
  // CUDA waits for all queued work. To run it all here would hide a missing wait.
  gpu().wait_until([] { return gpu().host_functions == 0; });
  const auto* const text = static_cast<const char*>(code);
  auto fresh = real_wrappers().contains(code) ? std::make_unique<CUlib_st>(real_wrappers()[code])
               : std::strncmp(text, ".version", 8) == 0
                   ? std::make_unique<CUlib_st>(image_from_ptx(text))
                   : std::make_unique<CUlib_st>(static_cast<const fatbin*>(code)->code, false);
  CUlibrary handle = fresh.get();
  extra_loads()[handle] = std::move(fresh);
  return handle;
}

}  // namespace

void stand_in_for(const void* wrapper, std::shared_ptr<const image> code) {
  const locked lock;
  real_wrappers()[wrapper] = std::move(code);
}

fatbin::fatbin(image given) : code(std::move(given)) {
  using namespace cbank::symbols::fatbin_headers;
  std::string symbols;
  for (const image::variable& known : code.variables) symbols += known.symbol + '\0';
  entry_header entry{};
  entry.kind = cubin_kind;
  entry.header_size = sizeof entry;
  entry.padded_size = symbols.size();
  const container_header outer{container_magic, 1, sizeof outer, sizeof entry + symbols.size()};
  bytes_.append(reinterpret_cast<const char*>(&outer), sizeof outer)
      .append(reinterpret_cast<const char*>(&entry), sizeof entry)
      .append(symbols);
  container = bytes_.data();
}

CUgraphNode_st kernel_node(CUfunction function, void** arguments) {
  const auto find = [&](const std::string& symbol) {
    return function->library->address_of(symbol);
  };
  CUcontext current = std::exchange(machine::current(), function->context);
  CUgraphNode_st node{CU_GRAPH_NODE_TYPE_KERNEL, function->code->start(arguments, find), function};
  machine::current() = current;
  return node;
}

CUresult launch(CUfunction function, void** arguments, CUstream stream) {
  if (function->context != gpu().resolve(stream)->owner) return CUDA_ERROR_INVALID_HANDLE;
  gpu().enqueue_node(stream, kernel_node(function, arguments));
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
  add("cuFuncGetAttribute", [](int* out, int which, CUfunction of) {
    return which <= shared_memory_mode ? answer(out, of->attributes[which])
                                       : CUDA_ERROR_INVALID_VALUE;
  });
  add("cuFuncSetAttribute",
      [](CUfunction of, int which, int value) { return answer(&of->attributes[which], value); });
  add("cuFuncSetCacheConfig",
      [](CUfunction of, int preference) { return answer(&of->cache_preference, preference); });
  add("cuLaunchKernelEx", [](const CUlaunchConfig* how, CUfunction function, void** arguments,
                             void**) { return launch(function, arguments, how->hStream); });
  add("cuLaunchKernel", [](CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned,
                           unsigned, unsigned, CUstream stream, void** arguments,
                           void**) { return launch(function, arguments, stream); });
  add("cuKernelGetName",
      [](const char** out, CUkernel of) { return answer(out, of->pattern.code->symbol.c_str()); });
  add("cuFuncGetName",
      [](const char** out, CUfunction of) { return answer(out, of->code->symbol.c_str()); });
  add("cuFuncGetParamInfo", [](CUfunction of, std::size_t index, std::size_t*, std::size_t* size) {
    const std::vector<std::size_t>& sizes = of->code->parameters;
    return index < sizes.size() ? answer(size, sizes[index]) : CUDA_ERROR_INVALID_VALUE;
  });
  add("cuLibraryGetKernelCount",
      [](unsigned* out, CUlibrary in) { return count_kernels(out, in); });
  add("cuModuleGetFunctionCount",
      [](unsigned* out, CUlibrary in) { return count_kernels(out, in); });
  add("cuLibraryEnumerateKernels", [](CUkernel* out, unsigned, CUlibrary in) {
    for (auto& [symbol, kernel] : in->kernels) *out++ = &kernel;
    return CUDA_SUCCESS;
  });
  add("cuModuleEnumerateFunctions", [](CUfunction* out, unsigned, CUlibrary in) {
    for (auto& [symbol, kernel] : in->kernels) *out++ = kernel.function();
    return CUDA_SUCCESS;
  });
  add("cuModuleGetFunction", [](CUfunction* out, CUlibrary in, const char* symbol) {
    return answer(out, in->kernels.at(symbol).function());
  });
}

}  // namespace simulated

// NOLINTNEXTLINE(readability-identifier-naming)
CUresult cuLaunchKernel(CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, unsigned, CUstream stream, void** arguments, void**) {
  const locked lock;
  return launch(function, arguments, stream);
}
