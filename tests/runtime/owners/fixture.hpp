#pragma once

// The tests in this folder run on a GPU, and in CI on the simulated driver.

#include <future>
#include <semaphore>
#include <thread>

#include "device/rig.hpp"
#include "owners/subject.hpp"
#include "owners/units.hpp"

namespace subject {

inline reading look(const file& in = first(), cudaStream_t on = nullptr) {
  const probe::pinned<reading> out;
  EXPECT_CUDA(launch_look(in, out.get(), on));
  EXPECT_CUDA(cudaStreamSynchronize(on));
  return out[0];
}

inline reading look(const cbank::bank& inside, const file& in = first()) {
  const cbank::bank::scope scope(inside);
  return look(in);
}

/// Whether a CUDA call failed for `cudaGetLastError` too, and `cbank::last_error` holds `part`.
inline testing::AssertionResult fails_with(cudaError_t status, std::string_view part) {
  const bool is_last = cudaGetLastError() != cudaSuccess;
  if (status != cudaSuccess && is_last &&
      std::string_view(cbank::last_error()).find(part) != std::string_view::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << status << ", " << is_last << ": " << cbank::last_error();
}

inline sight see(const unit& in, cudaStream_t on = nullptr, const void* pointer = nullptr) {
  const probe::pinned<sight> out;
  EXPECT_CUDA(launch_look(in, out.get(), on, pointer));
  EXPECT_CUDA(cudaStreamSynchronize(on));
  return out[0];
}

/// Runs `work` in a scope.
template <class Work>
auto inside(const cbank::bank& entered, Work work) {
  const cbank::bank::scope scope(entered);
  return work();
}

inline sight see(const cbank::bank& entered, const unit& in) {
  return inside(entered, [&] { return see(in); });
}

/// A blocking upload of one of a unit's numbers.
inline void put(const void* symbol, int value, std::size_t index = 0) {
  EXPECT_CUDA(cudaMemcpyToSymbol(symbol, &value, sizeof value, index * sizeof value));
  EXPECT_CUDA(cudaDeviceSynchronize());
}

inline void put(const cbank::bank& entered, const void* symbol, int value, std::size_t index = 0) {
  inside(entered, [&] { put(symbol, value, index); });
}

inline int* address_of(const void* symbol) {
  void* address = nullptr;
  EXPECT_CUDA(cudaGetSymbolAddress(&address, symbol));
  return static_cast<int*>(address);
}

template <class Work>
auto on_new_thread(Work work) {
  return std::async(std::launch::async, work).get();
}

/// A thread that stays, and does what it is given while its caller waits.
class worker {
 public:
  template <class Work>
  auto operator()(Work work) {
    std::packaged_task task(work);
    task_ = std::ref(task);
    given_.release();
    done_.acquire();
    return task.get_future().get();
  }

  worker() = default;
  worker(const worker&) = delete;
  worker& operator=(const worker&) = delete;
  ~worker() {
    task_ = nullptr;
    given_.release();
  }

 private:
  std::function<void()> task_;
  std::counting_semaphore<> given_{0};
  std::counting_semaphore<> done_{0};
  std::jthread thread_{[this] {
    for (given_.acquire(); task_; given_.acquire()) task_(), done_.release();
  }};
};

/// Starts each test with the initial values, and with no variable named.
class fixture : public testing::Test {
 protected:
  void SetUp() override {
    EXPECT_CUDA(cudaSetDevice(0));
    EXPECT_CUDA(cudaDeviceReset());
  }

  const unit& plain = unit_of<kind::plain>();
};

}  // namespace subject
