#include <cstdio>
#include <cstring>
#include <mutex>
#include <thread>

__constant__ unsigned long long functor_bytes[512];

template <class Functor>
__global__ void trampoline() {
  (*reinterpret_cast<const Functor*>(functor_bytes))();
}

struct Add {
  const char* label;  // Host only.
  int* total;
  int amounts[4], which;
  __device__ void operator()() const { *total += amounts[which]; }
};

static int* device_ints() {
  int* out = nullptr;
  cudaMalloc(&out, 64 * sizeof(int));
  return out;
}

static int fetch(const int* out) {
  int result = -1;
  cudaDeviceSynchronize();
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  return result;
}

std::mutex guard;
cudaEvent_t reusable;
void* staging;

void launch(const Add& functor, cudaStream_t stream) {
  std::lock_guard<std::mutex> held(guard);
  cudaEventSynchronize(reusable);
  std::memcpy(staging, &functor, sizeof functor);
  cudaMemcpyToSymbolAsync(functor_bytes, staging, sizeof functor, 0, cudaMemcpyHostToDevice,
                          stream);
  trampoline<Add><<<1, 1, 0, stream>>>();
  cudaEventRecord(reusable, stream);
}

int main() {
  int* out = device_ints();
  cudaMemset(out, 0, 2 * sizeof(int));
  cudaMallocHost(&staging, sizeof functor_bytes);
  cudaEventCreateWithFlags(&reusable, cudaEventDisableTiming);
  cudaDeviceSynchronize();
  auto work = [out](int id) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (int i = 0; i < 50; ++i) launch({"add", out + id, {2 * i, 2 * i + 50, 0, 0}, id}, stream);
  };
  std::thread a(work, 0), b(work, 1);
  a.join();
  b.join();
  std::printf("a=%d b=%d\n", fetch(out), fetch(out + 1));
}
