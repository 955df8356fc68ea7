// Code that uploads and then launches, unguarded or under a mutex. It prints JSON: for each shape,
// the median microseconds for a call, and how many kernels read another call's value.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

void launch_elsewhere(int* out, cudaStream_t stream);

namespace {

struct settings {
  int value;
  int cycles;
  int rest[254];
};

__constant__ settings active;

__global__ void work(int* out) {
  for (const auto start = clock64(); clock64() - start < active.cycles;) {
  }
  if (threadIdx.x == 0 && blockIdx.x == 0) *out = *static_cast<const volatile int*>(&active.value);
}

enum class upload { queued, blocking, same, none };

struct shape {
  const char* name;
  int threads;
  int streams_each;
  int cycles;
  upload kind;
};

constexpr int calls = 400;
constexpr int most_streams = 8;
constexpr int hundred_microseconds = 198'000;

[[gnu::noinline]] void call(const shape& asked, int value, int* out, cudaStream_t stream) {
  const settings next{value, asked.cycles, {}};
  if (asked.kind == upload::blocking) {
    cudaMemcpyToSymbol(active, &next, sizeof next);
  } else {
    cudaMemcpyToSymbolAsync(active, &next, sizeof next, 0, cudaMemcpyHostToDevice, stream);
  }
  work<<<8, 64, 0, stream>>>(out);
}

class workload {
 public:
  workload() {
    cudaMalloc(&out_, most_streams * calls * sizeof(int));
    for (cudaStream_t& stream : streams_) cudaStreamCreate(&stream);
  }

  void measure(const shape& asked, bool is_guarded, bool is_first) {
    std::vector<double> times;
    int wrong = 0;
    for (int round = 0; round < (asked.cycles == 0 ? 30 : 4); ++round) {
      times.push_back(time(asked, is_guarded));
      std::vector<int> seen(static_cast<std::size_t>(asked.threads * calls));
      cudaMemcpy(seen.data(), out_, seen.size() * sizeof(int), cudaMemcpyDefault);
      for (int i = 0; const int value : seen) wrong += value != value_of(asked, i++) ? 1 : 0;
    }
    std::sort(times.begin() + 1, times.end());
    std::printf(R"(%s"%s": {"us": %.3f, "wrong": %d})", is_first ? "{" : ", ", asked.name,
                times[(times.size() + 1) / 2], wrong);
  }

 private:
  static int value_of(const shape& asked, int index) {
    return asked.kind >= upload::same ? 0 : index;
  }

  void make_calls(const shape& asked, bool is_guarded, int thread) {
    for (int i = 0; i < calls; ++i) {
      const int index = thread * calls + i;
      cudaStream_t stream = streams_[thread + i % asked.streams_each];
      std::unique_lock lock(mutex_, std::defer_lock);
      if (is_guarded) lock.lock();
      asked.kind == upload::none ? launch_elsewhere(out_ + index, stream)
                                 : call(asked, value_of(asked, index), out_ + index, stream);
      if (is_guarded) cudaStreamSynchronize(stream);
    }
  }

  double time(const shape& asked, bool is_guarded) {
    cudaMemset(out_, 0xff, most_streams * calls * sizeof(int));
    cudaDeviceSynchronize();
    const auto start = std::chrono::steady_clock::now();
    {
      std::vector<std::jthread> others;
      for (int thread = 1; thread < asked.threads; ++thread)
        others.emplace_back([&, thread] { make_calls(asked, is_guarded, thread); });
      make_calls(asked, is_guarded, 0);
    }
    if (cudaDeviceSynchronize() != cudaSuccess) std::exit(1);
    const std::chrono::duration<double, std::micro> elapsed =
        std::chrono::steady_clock::now() - start;
    return elapsed.count() / (asked.threads * calls);
  }

  int* out_ = nullptr;
  cudaStream_t streams_[most_streams] = {};
  std::mutex mutex_;
};

}  // namespace

/// With any argument, a mutex guards each call.
int main(int argc, char**) {
  const shape shapes[] = {
      {"1 thread, an upload and a launch", 1, 1, 0, upload::queued},
      {"1 thread, a blocking upload and a launch", 1, 1, 0, upload::blocking},
      {"1 thread, the same value again and a launch", 1, 1, 0, upload::same},
      {"1 thread, a launch in a module that is not touched", 1, 1, 0, upload::none},
      {"1 thread on 8 streams, 100 us kernels", 1, 8, hundred_microseconds, upload::queued},
      {"4 threads, empty kernels", 4, 1, 0, upload::queued},
      {"8 threads, 100 us kernels", 8, 1, hundred_microseconds, upload::queued}};
  workload all;
  for (const shape& asked : shapes) all.measure(asked, argc > 1, &asked == shapes);
  std::puts("}");
}
