// A pool of threads takes turns at the subject. Each call is ordered after the one before: by an
// event, or by a wait of the host. Now and then a host function holds a stream meanwhile.

#include <array>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <random>
#include <semaphore>
#include <thread>
#include <utility>
#include <vector>

#include "programs.hpp"

namespace {

using subject::job;
using subject::reading;
using caller = std::function<void(const int& value, const job& work)>;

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
  program(unsigned seed, int steps, bool takes_addresses)
      : random_(seed),
        has_graphs_(seed % 3 == 0),
        starts_with_a_graph_(seed % 6 == 3),
        takes_addresses_(takes_addresses),
        readings_(pinned<reading>(static_cast<std::size_t>(steps))),
        sources_(pinned<int>(static_cast<std::size_t>(steps))) {
    check(cudaMalloc(reinterpret_cast<void**>(&on_device_), sizeof(int)));
    check(cudaEventCreate(&last_call_));
    streams_ = {new_stream(), new_stream(), new_stream(cudaStreamDefault),
                new_stream(cudaStreamDefault)};
  }

  void run() {
    load_every_kernel();
    if (starts_with_a_graph_) capture_after_being_overtaken();
    while (steps_taken_ < readings_.size()) {
      const bool has_room = steps_taken_ + longest_hold < readings_.size();
      if (has_room && below(steps_taken_ == 0 ? 2 : 40) == 0) {
        // A graph leaves the module on one load, where no stream can pass another.
        has_graphs_ || below(2) == 0 ? queue_behind_a_hold() : pass_a_held_stream();
      } else {
        take_step(any_stream(), [&](const int& value, const job& work) {
          has_graphs_&& below(6) == 0 ? use_a_graph(&value, work) : call(value, work);
          if (below(10) == 0) check(cudaStreamSynchronize(work.stream));
        });
      }
    }
    check(cudaDeviceSynchronize());
    for (const reading& seen : readings_)
      std::printf("%d %d %d %d\n", seen.gain, seen.bias, seen.level, seen.slots);
    for (cudaGraphExec_t graph : graphs_) check(cudaGraphExecDestroy(graph));
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  cudaStream_t any_stream() { return streams_.at(below(streams_.size())); }

  /// Lazy loading would wait for a held stream.
  void load_every_kernel() {
    const job work{streams_.front(), readings_.data(), 0};
    subject::step(1, work);
    takes_addresses_ ? void(subject::count(1, work)) : subject::count_on(work);
    subject::add_to_total(1, work);
    check(cudaStreamSynchronize(work.stream));
    check(cudaEventRecord(last_call_, work.stream));
  }

  /// The module's first graph comes from a thread whose slot another has replaced since.
  void capture_after_being_overtaken() {
    worker overtaken;
    worker other;
    cudaStream_t stream = streams_.front();
    const auto set_slot_to = [](int value) {
      return [=](const int&, const job& work) { subject::set_slot(0, value, work.stream); };
    };
    take_step_on(overtaken, stream, set_slot_to(1001));
    take_step_on(other, stream, set_slot_to(1002));
    take_step_on(overtaken, stream, [&](const int& value, const job& work) {
      capture(work.stream, [&] { subject::step_from(&value, cudaMemcpyHostToDevice, work); });
    });
    take_step_on(overtaken, stream, subject::step);
  }

  /// On any thread. Later steps follow it, unless it `is_aside`.
  void take_step(cudaStream_t stream, const caller& make_call, bool is_aside = false) {
    std::optional<worker>& chosen = pool_.at(below(pool_.size()));
    if (!chosen || below(40) == 0) chosen.emplace();
    take_step_on(*chosen, stream, make_call, is_aside);
  }

  void take_step_on(worker& thread, cudaStream_t stream, const caller& make_call,
                    bool is_aside = false) {
    thread.run([&] {
      check(cudaSetDevice(0));
      const job work{stream, &readings_[steps_taken_], below(8) == 0 ? 20'000 : 0};
      *work.out = {};
      check(cudaStreamWaitEvent(stream, last_call_, 0));
      // Few values, so that an upload often repeats the last.
      make_call(sources_[steps_taken_++] = 1 + static_cast<int>(below(below(2) == 0 ? 3 : 1000)),
                work);
      if (!is_aside) check(cudaEventRecord(last_call_, stream));
    });
  }

  void hold(cudaStream_t stream) {
    const auto wait = [](void* gate) { static_cast<std::binary_semaphore*>(gate)->acquire(); };
    check(cudaLaunchHostFunc(stream, wait, &gate_));
  }

  void release(cudaStream_t held) {
    gate_.release();
    check(cudaStreamSynchronize(held));
  }

  void queue_behind_a_hold() {
    cudaStream_t held = any_stream();
    hold(held);
    for (std::size_t i = 0; i < longest_hold; ++i)
      take_step(i == 0 ? held : any_stream(), std::bind_front(&program::queue_a_call, this));
    release(held);
  }

  /// The call that is made second runs first.
  void pass_a_held_stream() {
    check(cudaDeviceSynchronize());
    hold(streams_[0]);
    take_step(streams_[0], subject::step, true);
    take_step(streams_[1], subject::step);
    check(cudaStreamSynchronize(streams_[1]));
    release(streams_[0]);
    // Until the next upload, cbank takes the second for the latest.
    take_step(any_stream(), subject::step);
  }

  void call(const int& value, const job& work) {
    switch (below(18)) {
      case 0: check(cudaStreamSynchronize(work.stream)); return subject::step_blocking(value, work);
      case 1: return void(work.out->gain = subject::get_gain(work.stream));
      case 2: return void(work.out->gain = takes_addresses_ ? subject::count(value, work) : 0);
      case 3: return void(work.out->gain = subject::get_count(work.stream));
      case 4: return void(work.out->gain = subject::get_total(work.stream));
      default: return queue_a_call(value, work);
    }
  }

  /// None of these waits for its stream.
  void queue_a_call(const int& value, const job& work) {
    const int slot = static_cast<int>(below(subject::slot_count));
    switch (below(13)) {
      case 0: return subject::step(value, work);
      case 1: return subject::step_from(&value, cudaMemcpyHostToDevice, work);
      case 2:
        check(
            cudaMemcpyAsync(on_device_, &value, sizeof value, cudaMemcpyHostToDevice, work.stream));
        return subject::step_from(on_device_, cudaMemcpyDeviceToDevice, work);
      case 3: return subject::step_with_slot(slot, value, work);
      case 4: return subject::step_at_level(value, work);
      case 5: return subject::step_perhaps(slot < 2 ? &value : nullptr, work);
      case 6: return subject::set_gain(value, work.stream);
      case 7: return subject::set_bias(value, work.stream);
      case 8: return subject::set_slot(slot, value, work.stream);
      case 9: return subject::count_on(work);
      case 10: return subject::add_to_total(value, work);
      default: return subject::render(work);
    }
  }

  void capture(cudaStream_t stream, const std::function<void()>& record) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    record();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&graphs_.emplace_back(), graph, 0));
    check(cudaGraphDestroy(graph));
  }

  /// A graph that launches, or uploads too. Its last replay leaves its reading.
  void use_a_graph(const int* value, const job& work) {
    if (graphs_.empty() || below(5) == 0) {
      capture(work.stream, [&] {
        below(2) == 0 ? subject::step_from(value, cudaMemcpyHostToDevice, work)
                      : subject::render(work);
        if (below(3) == 0) subject::count_on(work);
      });
    }
    check(cudaGraphLaunch(graphs_[below(graphs_.size())], work.stream));
  }

  static constexpr std::size_t longest_hold = 8;

  std::mt19937 random_;
  bool has_graphs_;
  bool starts_with_a_graph_;
  bool takes_addresses_;
  std::span<reading> readings_;
  std::span<int> sources_;
  int* on_device_ = nullptr;
  cudaEvent_t last_call_ = nullptr;
  std::array<cudaStream_t, 4> streams_{};
  std::vector<cudaGraphExec_t> graphs_;
  std::size_t steps_taken_ = 0;
  std::binary_semaphore gate_{0};
  std::array<std::optional<worker>, 3> pool_;
};

}  // namespace

void run_race_free(unsigned seed, int steps, bool takes_addresses) {
  program(seed, steps, takes_addresses).run();
}
