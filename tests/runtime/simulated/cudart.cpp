// The part of the CUDA runtime that the device tests call.

#include <cuda_runtime_api.h>

#include <cstring>

#include "simulated/image.hpp"

using simulated::locked;
using simulated::machine;

namespace {

cudaError_t status_of(CUresult status) { return static_cast<cudaError_t>(status); }

bool is_read_at_once(const void* source, cudaStream_t stream) {
  const locked gpu;
  return gpu->find(source) == nullptr && !gpu->resolve(stream)->capture;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
cudaError_t cudaSetDevice(int device) { return status_of(locked()->select(device)); }

cudaError_t cudaGetDevice(int* device) {
  if (device == nullptr) return simulated::fail(cudaErrorInvalidValue);
  const locked lock;
  *device = machine::current() != nullptr ? machine::current()->device : 0;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  return count != nullptr ? (*count = 2, cudaSuccess) : simulated::fail(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceReset() {
  const locked gpu;
  gpu->reset(gpu->started());
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  const locked gpu;
  gpu->wait_for(gpu->started());
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  const locked gpu;
  gpu->started();
  *stream = gpu->new_stream();
  (*stream)->is_blocking = flags == cudaStreamDefault;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const locked lock;
  stream->destroyed = true;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const locked gpu;
  gpu->wait_until([&] { return gpu->resolve(stream)->queue.empty(); });
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  const locked lock;
  auto& queue = stream->queue;
  while (!queue.empty() && queue.front()()) queue.pop_front();
  return queue.empty() ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaMalloc(void** out, size_t bytes) {
  return status_of(locked()->allocate(out, bytes, false));
}
cudaError_t cudaMallocHost(void** out, size_t bytes) {
  return status_of(locked()->allocate(out, bytes, true));
}
cudaError_t cudaFree(void* begin) {
  const locked lock;
  lock->started();
  return begin != nullptr ? status_of(lock->release(begin)) : cudaSuccess;
}
cudaError_t cudaFreeHost(void* begin) { return status_of(locked()->release(begin)); }

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *total = size_t{1} << 36U;
  *free = *total - locked()->bytes_in_use(false);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind) {
  const locked gpu;
  const CUresult status = gpu->copy(to, from, bytes, nullptr, is_read_at_once(from, nullptr));
  gpu->wait_until([&] { return gpu->resolve(nullptr)->queue.empty(); });
  return status_of(status);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (kind > cudaMemcpyDefault) return simulated::fail(cudaErrorInvalidMemcpyDirection);
  if (to == nullptr && bytes != 0) return simulated::fail(cudaErrorInvalidValue);
  const locked gpu;
  return status_of(gpu->copy(to, from, bytes, stream, is_read_at_once(from, stream)));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  locked()->call_host(stream, function, data);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  locked()->enqueue_node(
      stream, {CU_GRAPH_NODE_TYPE_MEMSET, [=] { return std::memset(to, value, bytes), true; },
               nullptr, to, nullptr, bytes});
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming)
