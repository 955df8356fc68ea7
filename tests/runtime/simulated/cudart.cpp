// The part of the CUDA runtime that the device tests call.

#include <cuda_runtime_api.h>

#include "simulated/image.hpp"

using simulated::graph;
using simulated::locked;
using simulated::machine;

namespace {

cudaError_t status_of(CUresult status) { return static_cast<cudaError_t>(status); }

template <class Handle>
graph* graph_of(Handle handle) {
  return reinterpret_cast<graph*>(handle);
}

template <class Handle>
cudaError_t clone(Handle* out, cudaGraph_t source) {
  const locked lock;
  *out = reinterpret_cast<Handle>(new graph(*graph_of(source)));
  return cudaSuccess;
}

bool is_read_at_once(const void* source, cudaStream_t stream) {
  const locked gpu;
  return gpu->find(source) == nullptr && !gpu->resolve(stream)->capture;
}

cudaError_t destroy(graph* ended) {
  const locked lock;
  delete ended;
  return cudaSuccess;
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

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  const locked gpu;
  gpu->started();
  *stream = gpu->new_stream();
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
  return status_of(locked()->copy(to, from, bytes, nullptr, is_read_at_once(from, nullptr)));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind,
                            cudaStream_t stream) {
  const locked gpu;
  return status_of(gpu->copy(to, from, bytes, stream, is_read_at_once(from, stream)));
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  const locked lock;
  stream->capture = std::make_unique<graph>();
  stream->capture->id = lock->new_id();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* out) {
  const locked lock;
  *out = reinterpret_cast<cudaGraph_t>(stream->capture.release());
  return graph_of(*out)->invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t* out, cudaGraph_t source) { return clone(out, source); }
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* out, cudaGraph_t source, unsigned long long) {
  return clone(out, source);
}
cudaError_t cudaGraphDestroy(cudaGraph_t ended) { return destroy(graph_of(ended)); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ended) { return destroy(graph_of(ended)); }

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  const locked gpu;
  for (const auto& work : graph_of(executable)->operations) gpu->enqueue(stream, work);
  gpu->enqueue(stream, [kept = graph_of(executable)->objects] { return true; });
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming)
