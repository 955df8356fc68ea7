// The programs that measure.py times with and without a watcher. Each prints JSON.
#include <cuda_runtime.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace {

__constant__ int gain;

__constant__ int slots[1000];

__global__ void scale(int* out) { *out = 2 * gain; }
__global__ void read_slot(int* out, int index) { *out = slots[index]; }

__global__ void scale_for_100_us(int* out) {
  const auto nanoseconds = [] {
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
  };
  for (const auto start = nanoseconds(); nanoseconds() - start < 100'000;) {
  }
  *out = 2 * gain;
}

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(result));
  std::exit(1);
}

/// The median, over rounds, of the microseconds that one step takes.
template <class Step>
double median_us(int rounds, int steps, bool until_done, const Step& step) {
  std::vector<double> times;
  for (int round = -1; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < steps; ++i) step();
    if (until_done) check(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    check(cudaDeviceSynchronize());
    if (round >= 0) times.push_back(took.count() / steps);
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

long peak_kib(pid_t process) {
  std::ifstream status("/proc/" + std::to_string(process) + "/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  long kib = 0;
  status >> kib;
  return kib;
}

/// 50,000 steps over 1,000 streams. Each uploads its stream's slot and launches, or else launches
/// and records a new event.
void use_many_streams(int* out, bool with_events) {
  std::vector<cudaStream_t> streams(1'000);
  for (cudaStream_t& stream : streams)
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < 50'000; ++step) {
    const int index = step % 1'000;
    cudaStream_t stream = streams[static_cast<std::size_t>(index)];
    cudaEvent_t event = nullptr;
    if (with_events) {
      scale<<<1, 1, 0, stream>>>(out);
      check(cudaEventCreate(&event));
      check(cudaEventRecord(event, stream));
    } else {
      check(cudaMemcpyToSymbolAsync(slots, &step, sizeof step,
                                    sizeof step * static_cast<std::size_t>(index),
                                    cudaMemcpyHostToDevice, stream));
      read_slot<<<1, 1, 0, stream>>>(out, index);
    }
  }
  check(cudaDeviceSynchronize());
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  // The analysis may lag behind, and its peak would be missed.
  if (with_events) sleep(1);
  std::printf("{\"seconds\": %.3f, \"parent_kib\": %ld}\n", took.count(), peak_kib(getppid()));
}

}  // namespace

int main(int argc, char** argv) {
  int* out = nullptr;
  cudaStream_t stream = nullptr;
  check(cudaMalloc(&out, sizeof(int)));
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const int value = 3;
  const auto upload = [&] {
    check(cudaMemcpyToSymbolAsync(gain, &value, sizeof value, 0, cudaMemcpyHostToDevice, stream));
  };
  const auto launch = [&] { scale<<<1, 1, 0, stream>>>(out); };
  upload();

  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "slots" || mode == "events") {
    use_many_streams(out, mode == "events");
  } else if (mode == "memory") {
    for (int launches = 1; launches <= 10'000'000; ++launches) {
      launch();
      if (launches != 1'000'000 && launches != 10'000'000) continue;
      std::printf("{\"launches\": %d, \"program_kib\": %ld, \"parent_kib\": %ld}\n", launches,
                  peak_kib(getpid()), peak_kib(getppid()));
    }
  } else {
    // Short bursts never fill the launch queue, so they show the host's cost and not the GPU's
    // pace.
    const double burst = median_us(41, 200, false, launch);
    const double sustained = median_us(3, 5'000, true, launch);
    const double step = median_us(21, 100, false, [&] {
      upload();
      launch();
    });
    const double long_kernel =
        median_us(3, 500, true, [&] { scale_for_100_us<<<1, 1, 0, stream>>>(out); });
    std::printf(
        "{\"launch, host time\": %.3f, \"launch, sustained\": %.3f, "
        "\"upload and launch, host time\": %.3f, \"100 us kernel\": %.3f}\n",
        burst, sustained, step, long_kernel);
  }
  check(cudaDeviceSynchronize());
  check(cudaGetLastError());
}
