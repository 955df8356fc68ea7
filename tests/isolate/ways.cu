// Each way to upload and to launch through the driver, for `cbank isolate --constant gain`. This
// thread uploads, another then uploads too, and this one's kernel must still read its own value.

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <thread>
#include <vector>

#include "programs.hpp"

__constant__ int gain[4];

static __global__ void read_kernel(int* out) { *out = gain[3]; }

static __global__ void roomy_kernel(int* out) {
  extern __shared__ int room[];
  room[20'000] = gain[3];
  *out = *static_cast<volatile int*>(&room[20'000]);
}

namespace {

void check(CUresult status) { ::check(static_cast<cudaError_t>(status)); }
using ::check;

template <class Function>
Function* by_version(const char* name, int version, cuuint64_t flags = 0) {
  void* found = nullptr;
  check(cuGetProcAddress(name, &found, version, flags, nullptr));
  return reinterpret_cast<Function*>(found);
}

struct rig {
  rig() {
    // By the driver's call, which leaves cbank no reason to keep to one load.
    check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(read_kernel)));
    CUmodule home = nullptr;
    check(cudaMemcpyToSymbol(gain, values.data(), sizeof gain));
    check(cuFuncGetModule(&home, function));
    check(cuModuleGetGlobal(&address, nullptr, home, "gain"));
    check(cuMemAlloc(&on_device, sizeof gain));
    check(cuCtxGetCurrent(&context));
  }

  CUdeviceptr from() const { return reinterpret_cast<CUdeviceptr>(values.data()); }

  void run_graph(const std::function<void(CUgraph, CUgraphNode*)>& fill) const {
    CUgraph graph = nullptr;
    CUgraphNode node = nullptr;
    CUgraphExec executable = nullptr;
    check(cuGraphCreate(&graph, 0));
    fill(graph, &node);
    check(cuGraphInstantiate(&executable, graph, 0));
    check(cuGraphLaunch(executable, stream));
    check(cuStreamSynchronize(stream));
    check(cuGraphExecDestroy(executable));
    check(cuGraphDestroy(graph));
  }

  CUDA_MEMCPY3D volume() const {
    CUDA_MEMCPY3D how{};  // NOLINT(bugprone-invalid-enum-default-initialization)
    how.srcMemoryType = CU_MEMORYTYPE_HOST;
    how.srcHost = values.data();
    how.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    how.dstDevice = address;
    how.WidthInBytes = sizeof gain;
    how.Height = how.Depth = 1;
    return how;
  }

  CUstream stream = new_stream();
  std::span<int> values = pinned<int>(4);
  int* out = pinned<int>(1).data();
  void* arguments[1] = {&out};
  CUdeviceptr address = 0;
  CUdeviceptr on_device = 0;
  CUfunction function = nullptr;
  CUcontext context = nullptr;
};

using way = std::pair<const char*, std::function<void(rig&)>>;

void upload(rig& r) { check(cuMemcpyHtoD(r.address, r.values.data(), sizeof gain)); }
void launch(rig& r) { read_kernel<<<1, 1, 0, r.stream>>>(r.out); }

std::vector<way> uploads() {
  using blocking = CUresult(CUdeviceptr, const void*, size_t);
  return {{"the linker", upload},
          {"dlsym",
           [](rig& r) {
             void* const found = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemcpyHtoD_v2_ptds");
             check(reinterpret_cast<blocking*>(found)(r.address, r.values.data(), sizeof gain));
           }},
          {"dlsym in libcuda.so",
           [](rig& r) {
             void* const found = dlsym(dlopen("libcuda.so", RTLD_NOW), "cuMemcpyHtoD_v2");
             check(reinterpret_cast<blocking*>(found)(r.address, r.values.data(), sizeof gain));
           }},
          {"per thread",
           [](rig& r) {
             check(by_version<decltype(cuMemcpyAsync)>(
                 "cuMemcpyAsync", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)(
                 r.address, r.from(), sizeof gain, nullptr));
           }},
          {"device",
           [](rig& r) {
             check(cuMemcpyHtoD(r.on_device, r.values.data(), sizeof gain));
             check(cuMemcpyDtoDAsync(r.address, r.on_device, sizeof gain, r.stream));
           }},
          {"peer",
           [](rig& r) {
             check(cuMemcpyHtoD(r.on_device, r.values.data(), sizeof gain));
             check(cuMemcpyPeer(r.address, r.context, r.on_device, r.context, sizeof gain));
           }},
          {"rows",
           [](rig& r) {
             check(cudaMemcpy2DAsync(reinterpret_cast<void*>(r.address + 4), 8, r.values.data(), 4,
                                     4, 2, cudaMemcpyDefault, r.stream));
           }},
          {"volume",
           [](rig& r) {
             const CUDA_MEMCPY3D how = r.volume();
             check(cuMemcpy3D(&how));
           }},
          {"memset", [](rig& r) { check(cuMemsetD32Async(r.address, r.values[3], 4, r.stream)); }},
          {"stream write",
           [](rig& r) { check(cuStreamWriteValue32(r.stream, r.address + 12, r.values[3], 0)); }},
          {"batch",
           [](rig& r) {
             CUdeviceptr to[] = {r.on_device, r.address};
             CUdeviceptr from[] = {r.from(), r.from()};
             size_t bytes[] = {sizeof gain, sizeof gain};
             size_t first = 0;
             CUmemcpyAttributes how{CU_MEMCPY_SRC_ACCESS_ORDER_STREAM, {}, {}, 0};
             check(cuMemcpyBatchAsync(to, from, bytes, 2, &how, &first, 1, r.stream));
           }},
          {"batch of volumes",
           [](rig& r) {
             CUDA_MEMCPY3D_BATCH_OP how{{CU_MEMCPY_OPERAND_TYPE_POINTER, {{r.from(), 0, 0, {}}}},
                                        {CU_MEMCPY_OPERAND_TYPE_POINTER, {{r.address, 0, 0, {}}}},
                                        {sizeof gain, 1, 1},
                                        CU_MEMCPY_SRC_ACCESS_ORDER_STREAM,
                                        0};
             check(cuMemcpy3DBatchAsync(1, &how, 0, r.stream));
           }},
          {"copy node",
           [](rig& r) {
             r.run_graph([&](CUgraph graph, CUgraphNode* node) {
               const CUDA_MEMCPY3D how = r.volume();
               check(cuGraphAddMemcpyNode(node, graph, nullptr, 0, &how, r.context));
             });
           }},
          {"any node", [](rig& r) {
             r.run_graph([&](CUgraph graph, CUgraphNode* node) {
               CUgraphNodeParams how{CU_GRAPH_NODE_TYPE_MEMSET, {}, {}, 0};
               how.memset = {r.address, 0, static_cast<unsigned>(r.values[3]), 4, 4, 1, r.context};
               check(cuGraphAddNode(node, graph, nullptr, nullptr, 0, &how));
             });
           }}};
}

std::vector<way> launches() {
  return {
      {"function",
       [](rig& r) {
         check(cuLaunchKernel(r.function, 1, 1, 1, 1, 1, 1, 0, r.stream, r.arguments, nullptr));
       }},
      {"cooperative",
       [](rig& r) {
         check(cuLaunchCooperativeKernel(r.function, 1, 1, 1, 1, 1, 1, 0, r.stream, r.arguments));
       }},
      {"with a configuration",
       [](rig& r) {
         const cudaLaunchConfig_t how{1, 1, 0, r.stream, nullptr, 0};
         check(cudaLaunchKernelEx(&how, read_kernel, r.out));
       }},
      {"with an attribute", [](rig& r) { roomy_kernel<<<1, 1, 90'000, r.stream>>>(r.out); }},
      {"read back", [](rig& r) { check(cuMemcpyDtoH(r.out, r.address + 12, sizeof(int))); }},
      {"kernel node", [](rig& r) {
         r.run_graph([&](CUgraph graph, CUgraphNode* node) {
           const cudaKernelNodeParams how{
               reinterpret_cast<void*>(read_kernel), 1, 1, 0, r.arguments, nullptr};
           check(cudaGraphAddKernelNode(node, graph, nullptr, 0, &how));
         });
       }}};
}

__global__ void hold_kernel() {
  for (const auto start = clock64(); clock64() - start < 4'000'000;) {
  }
}

bool reads_its_own(rig& r, const char* name, const std::function<void(rig&)>& write,
                   const std::function<void(rig&)>& read) {
  static int last = 0;
  const int mine = last += 2;
  std::ranges::fill(r.values, mine);
  write(r);
  check(cudaDeviceSynchronize());
  // The other's kernel is still queued, so this thread needs another load if it can have one.
  std::thread([&] {
    const int theirs[] = {0, 0, 0, mine + 1};
    check(cudaMemcpyToSymbol(gain, theirs, sizeof gain));
    hold_kernel<<<1, 1>>>();
    read_kernel<<<1, 1>>>(reinterpret_cast<int*>(r.on_device));
  }).join();
  read(r);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  if (*r.out != mine) std::printf("%s: read %d, not %d\n", name, *r.out, mine);
  return *r.out == mine;
}

}  // namespace

int main() {
  int wrong = 0;
  // Once a graph is made, its module has one load. A reset ends that.
  for (const bool is_about_launches : {true, false}) {
    check(cudaFuncSetAttribute(roomy_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 90'000));
    rig r;
    for (const auto& [name, work] : is_about_launches ? launches() : uploads())
      wrong += reads_its_own(r, name, is_about_launches ? upload : work,
                             is_about_launches ? work : launch)
                   ? 0
                   : 1;
    check(cudaDeviceReset());
  }
  std::printf("%d wrong\n", wrong);
}
