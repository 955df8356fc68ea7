#include <cstdint>
#include <vector>
#include "gpu_ok.h"

struct Seed {
  uint32_t words[8];
};
struct Hit {
  uint32_t ready, batch, digest;
};
__constant__ Seed job_seed;

__host__ __device__ inline uint32_t digest(const Seed& seed, uint32_t batch) {
  for (uint32_t word : seed.words) batch = (batch ^ word) * 16777619u;
  return batch;
}

// Stands for the bulk of a batch.
__global__ void grind_kernel(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {
  }
}
__global__ void finish_kernel(volatile Hit* hit, uint32_t batch) {
  hit->digest = digest(job_seed, batch), hit->batch = batch, hit->ready = 1;
}

void set_seed(Seed seed) { GPU_OK(cudaMemcpyToSymbol(job_seed, &seed, sizeof seed)); }

class Searcher {
 public:
  Searcher() {
    for (int lane = 0; lane < lanes; ++lane) {
      GPU_OK(cudaStreamCreateWithFlags(&streams_[lane], cudaStreamNonBlocking));
      GPU_OK(cudaMallocHost(&hits_[lane], sizeof(Hit)));
    }
  }

  void search(const Seed& seed, int batches_until_new_job) {
    set_seed(seed);
    for (int lane = 0; lane < lanes; ++lane) start(lane, seed);
    for (bool done = false; !done;)
      for (int lane = 0; lane < lanes; ++lane) {
        GPU_OK(cudaStreamSynchronize(streams_[lane]));
        collect(lane);
        done = done || --batches_until_new_job == 0;
        if (done) break;
        start(lane, seed);
      }
  }
  int invalid() const { return invalid_; }

 private:
  void start(int lane, const Seed& seed) {
    if (busy_[lane]) GPU_OK(cudaStreamSynchronize(streams_[lane])), collect(lane);
    seeds_[lane] = seed, busy_[lane] = true;
    grind_kernel<<<1, 1, 0, streams_[lane]>>>(10000000ll * (1 + 2 * lane));
    finish_kernel<<<1, 1, 0, streams_[lane]>>>(hits_[lane], next_++);
  }
  void collect(int lane) {
    invalid_ += hits_[lane]->digest != digest(seeds_[lane], hits_[lane]->batch);
    busy_[lane] = false;
  }

  static constexpr int lanes = 2;
  cudaStream_t streams_[lanes];
  Hit* hits_[lanes];
  Seed seeds_[lanes];
  bool busy_[lanes] = {};
  uint32_t next_ = 0;
  int invalid_ = 0;
};

int main() {
  Searcher searcher;
  for (uint32_t job = 1; job <= 4; ++job) searcher.search(Seed{{job, 7 * job}}, 3);
  GPU_OK(cudaDeviceSynchronize());
  std::printf("invalid=%d\n", searcher.invalid());
}
