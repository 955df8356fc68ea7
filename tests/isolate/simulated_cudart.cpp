// A cudart for the subject, on the simulated driver. As the real one does, it takes the driver's
// calls from cuGetProcAddress. The calls that name no kernel and no variable are the simulator's
// own.

#include <dlfcn.h>

#include <map>
#include <mutex>

#include "simulated/image.hpp"
#include "subject/subject.hpp"

namespace {

using simulated::image;
using simulated::operation;
using simulated::variable_finder;

template <class... Arguments>
cudaError_t call_driver(const char* name, Arguments... arguments) {
  static const auto look_up = reinterpret_cast<decltype(&cuGetProcAddress)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2"));
  void* function = nullptr;
  look_up(name, &function, CUDA_VERSION, 0, nullptr);
  simulated::locked()->started();
  return reinterpret_cast<cudaError_t (*)(Arguments...)>(function)(arguments...);
}

/// nvcc puts a hash of the file before a private variable's name.
std::map<std::string, std::string>& symbols_by_ending() {
  static auto* const all = new std::map<std::string, std::string>();
  return *all;
}

int* variable(const variable_finder& find, const std::string& name) {
  return static_cast<int*>(find(symbols_by_ending().at(std::to_string(name.size()) + name + "E")));
}

operation look(void** arguments, const variable_finder& find) {
  return [out = *static_cast<subject::reading**>(arguments[0]), gain = variable(find, "gain"),
          bias = variable(find, "bias"), level = variable(find, "level"),
          slots = variable(find, "slots")] {
    *out = {*gain, *bias, *level, slots[0] + slots[1] + slots[2] + slots[3]};
    return true;
  };
}

operation adding(int* to, const int* from) {
  return [=] { return *to += *from, true; };
}

operation count(void**, const variable_finder& find) {
  return adding(variable(find, "counter"), variable(find, "amount"));
}

operation total(void**, const variable_finder& find) {
  return adding(variable(find, "total"), variable(find, "addend"));
}

struct registered_file {
  CUlibrary library() {
    std::call_once(loading, [&] {
      simulated::stand_in_for(wrapper, code);
      call_driver("cuLibraryLoadData", &loaded, wrapper, nullptr, nullptr, 0U, nullptr, nullptr,
                  0U);
    });
    return loaded;
  }

  const void* wrapper;
  std::shared_ptr<image> code = std::make_shared<image>();
  std::once_flag loading = {};
  CUlibrary loaded = nullptr;
};

/// By stand-in or stub.
std::map<const void*, std::pair<registered_file*, std::string>>& names() {
  static auto* const all = new std::map<const void*, std::pair<registered_file*, std::string>>();
  return *all;
}

char* address_of(const void* stand_in) {
  const auto& [file, symbol] = names().at(stand_in);
  char* address = nullptr;
  std::size_t bytes = 0;
  call_driver("cuLibraryGetGlobal", &address, &bytes, file->library(), symbol.c_str());
  return address;
}

thread_local cudaStream_t configured_stream = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {

registered_file* __cudaRegisterFatBinary(const void* wrapper) {
  return new registered_file{wrapper};
}
void __cudaRegisterFatBinaryEnd() {}
void __cudaInitModule() {}

void __cudaUnregisterFatBinary(registered_file* file) {
  if (file->loaded != nullptr) call_driver("cuLibraryUnload", file->loaded);
  std::erase_if(names(), [&](const auto& entry) { return entry.second.first == file; });
  delete file;
}

void __cudaRegisterFunction(registered_file* file, const void* stub, char*, const char* name) {
  const std::string symbol = names().emplace(stub, std::pair(file, name)).first->second.second;
  const auto is = [&](const char* part) { return symbol.find(part) != std::string::npos; };
  file->code->kernels.push_back({nullptr, symbol,
                                 is("look_")    ? look
                                 : is("count_") ? count
                                                : total});
}

void __cudaRegisterVar(registered_file* file, const void* stand_in, char*, const char* symbol, int,
                       std::size_t bytes, int is_constant) {
  names()[stand_in] = {file, symbol};
  const std::string whole = symbol;
  symbols_by_ending()[whole.substr(whole.find_first_of("123456789", whole.rfind("subject")))] =
      whole;
  file->code->variables.push_back(
      {nullptr, symbol, is_constant != 0, std::vector<std::byte>(bytes)});
}

unsigned __cudaPushCallConfiguration(dim3, dim3, std::size_t, cudaStream_t stream) {
  configured_stream = stream;
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3*, dim3*, std::size_t*, cudaStream_t* stream) {
  *stream = configured_stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** out, const void* stub) { return *out = stub, cudaSuccess; }

cudaError_t __cudaLaunchKernel(const void* stub, dim3, dim3, void** arguments, std::size_t,
                               cudaStream_t stream) {
  const auto& [file, symbol] = names().at(stub);
  CUkernel kernel = nullptr;
  CUfunction function = nullptr;
  call_driver("cuLibraryGetKernel", &kernel, file->library(), symbol.c_str());
  call_driver("cuKernelGetFunction", &function, kernel);
  return call_driver("cuLaunchKernel", function, 1U, 1U, 1U, 1U, 1U, 1U, 0U, stream, arguments,
                     nullptr);
}

}  // extern "C"

cudaError_t cudaGetSymbolAddress(void** out, const void* symbol) {
  return *out = address_of(symbol), cudaSuccess;
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind) {
  return call_driver("cuMemcpy", address_of(symbol) + offset, from, bytes);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return call_driver(kind == cudaMemcpyHostToDevice ? "cuMemcpyHtoDAsync" : "cuMemcpyAsync",
                     address_of(symbol) + offset, from, bytes, stream);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind, cudaStream_t stream) {
  return call_driver("cuMemcpyAsync", to, address_of(symbol) + offset, bytes, stream);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return call_driver("cuMemsetD8Async", to, static_cast<unsigned char>(value), bytes, stream);
}

cudaError_t cudaEventCreate(cudaEvent_t* out) { return call_driver("cuEventCreate", out, 0U); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call_driver("cuEventRecord", event, stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call_driver("cuStreamWaitEvent", stream, event, flags);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call_driver("cuLaunchHostFunc", stream, function, data);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call_driver("cuStreamBeginCapture", stream, int{mode});
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* out, cudaGraph_t graph,
                                 unsigned long long flags) {
  return call_driver("cuGraphInstantiateWithFlags", out, graph, flags);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return call_driver("cuGraphLaunch", executable, stream);
}

cudaError_t cudaGraphDestroy(cudaGraph_t ended) { return call_driver("cuGraphDestroy", ended); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ended) {
  return call_driver("cuGraphExecDestroy", ended);
}
cudaError_t cudaDeviceReset() { return call_driver("cuDevicePrimaryCtxReset", 0); }
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
