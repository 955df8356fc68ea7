// A pool of threads takes turns at the subject. Each call is ordered after the one before: by an
// event, or by a wait of the host.

#include <array>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "programs.hpp"

namespace {

using subject::job;
using subject::reading;

class worker {
 public:
  worker() : thread_([this] { serve(); }) {}
  worker(const worker&) = delete;
  worker& operator=(const worker&) = delete;
  ~worker() {
    run([this] { is_done_ = true; });
  }

  void run(std::function<void()> task) {
    std::unique_lock lock(mutex_);
    task_ = std::move(task);
    changed_.notify_all();
    changed_.wait(lock, [&] { return !task_; });
  }

 private:
  void serve() {
    for (std::unique_lock lock(mutex_); !is_done_;) {
      changed_.wait(lock, [&] { return static_cast<bool>(task_); });
      std::exchange(task_, nullptr)();
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> task_;
  bool is_done_ = false;
  std::jthread thread_;
};

class program {
 public:
  program(unsigned seed, int steps)
      : random_(seed),
        has_graphs_(seed % 3 == 0),
        readings_(pinned<reading>(static_cast<std::size_t>(steps))),
        sources_(pinned<int>(static_cast<std::size_t>(steps))) {
    check(cudaMalloc(reinterpret_cast<void**>(&on_device_), sizeof(int)));
    check(cudaEventCreate(&last_call_));
    for (cudaStream_t& stream : streams_) stream = new_stream();
  }

  void run() {
    std::array<std::optional<worker>, 3> pool;
    for (std::size_t step = 0; step < readings_.size(); ++step) {
      std::optional<worker>& chosen = pool.at(below(pool.size()));
      if (!chosen || below(40) == 0) chosen.emplace();
      chosen->run([&] { take_step(step); });
    }
    check(cudaDeviceSynchronize());
    for (const reading& seen : readings_)
      std::printf("%d %d %d %d\n", seen.gain, seen.bias, seen.level, seen.slots);
    for (cudaGraphExec_t graph : graphs_) check(cudaGraphExecDestroy(graph));
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  void take_step(std::size_t step) {
    check(cudaSetDevice(0));
    const job work{streams_.at(below(streams_.size())), &readings_[step],
                   below(8) == 0 ? 20'000 : 0};
    *work.out = {};
    if (step != 0) check(cudaStreamWaitEvent(work.stream, last_call_, 0));
    // Few values, so that an upload often repeats the last.
    int& value = sources_[step] = 1 + static_cast<int>(below(below(2) == 0 ? 3 : 1000));
    has_graphs_&& below(6) == 0 ? use_a_graph(&value, work) : call(value, work);
    check(cudaEventRecord(last_call_, work.stream));
    if (below(10) == 0) check(cudaStreamSynchronize(work.stream));
  }

  void call(const int& value, const job& work) {
    const int slot = static_cast<int>(below(subject::slot_count));
    switch (below(18)) {
      case 0: return subject::step(value, work);
      case 1: check(cudaStreamSynchronize(work.stream)); return subject::step_blocking(value, work);
      case 2: return subject::step_from(&value, cudaMemcpyHostToDevice, work);
      case 3:
        check(
            cudaMemcpyAsync(on_device_, &value, sizeof value, cudaMemcpyHostToDevice, work.stream));
        return subject::step_from(on_device_, cudaMemcpyDeviceToDevice, work);
      case 4: return subject::step_with_slot(slot, value, work);
      case 5: return subject::step_at_level(value, work);
      case 6: return subject::step_perhaps(slot < 2 ? &value : nullptr, work);
      case 7: return subject::set_gain(value, work.stream);
      case 8: return subject::set_bias(value, work.stream);
      case 9: return subject::set_slot(slot, value, work.stream);
      case 10: return void(work.out->gain = subject::get_gain(work.stream));
      case 11: return void(work.out->gain = subject::count(value, work));
      case 12: return subject::count_on(work);
      case 13: return void(work.out->gain = subject::get_count(work.stream));
      case 14: return subject::add_to_total(value, work);
      case 15: return void(work.out->gain = subject::get_total(work.stream));
      default: return subject::render(work);
    }
  }

  /// A graph that launches, or uploads too. Its last replay leaves its reading.
  void use_a_graph(const int* value, const job& work) {
    if (graphs_.empty() || below(5) == 0) {
      cudaGraph_t graph = nullptr;
      check(cudaStreamBeginCapture(work.stream, cudaStreamCaptureModeGlobal));
      below(2) == 0 ? subject::step_from(value, cudaMemcpyHostToDevice, work)
                    : subject::render(work);
      if (below(3) == 0) subject::count_on(work);
      check(cudaStreamEndCapture(work.stream, &graph));
      check(cudaGraphInstantiate(&graphs_.emplace_back(), graph, 0));
      check(cudaGraphDestroy(graph));
    }
    check(cudaGraphLaunch(graphs_[below(graphs_.size())], work.stream));
  }

  std::mt19937 random_;
  bool has_graphs_;
  std::span<reading> readings_;
  std::span<int> sources_;
  int* on_device_ = nullptr;
  cudaEvent_t last_call_ = nullptr;
  std::array<cudaStream_t, 4> streams_{};
  std::vector<cudaGraphExec_t> graphs_;
};

}  // namespace

void run_race_free(unsigned seed, int steps) { program(seed, steps).run(); }
