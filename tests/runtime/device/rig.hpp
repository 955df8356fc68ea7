#pragma once

// The tests in this folder run on a GPU, and in CI on the simulated driver.

#include <functional>
#include <vector>

#include "device/constants.hpp"
#include "support/refusal.hpp"

#define EXPECT_CUDA(call) EXPECT_EQ((call), cudaSuccess)

namespace probe {

/// Whether CBANK_LONG_TESTS asks for the full-size runs.
int scaled(int quick, int full);

/// In bytes, on the whole device: other processes count too.
std::size_t free_memory();

/// The readers that were linked into the program.
const std::vector<reader>& readers();

/// These come with the program: from the GPU's files or the simulator's.
std::size_t expected_copies();
const char* plugin_path();
/// Holds the stream until `flags[0]` is set. In the end it gives up and sets `flags[1]`.
void launch_gate(int* flags, cudaStream_t stream);

template <class T>
class pinned {
 public:
  explicit pinned(std::size_t count = 1) {
    void* memory = nullptr;
    EXPECT_CUDA(cudaMallocHost(&memory, count * sizeof(T)));
    data_ = static_cast<T*>(memory);
    std::fill_n(data_, count, T{});
  }
  pinned(const pinned&) = delete;
  pinned& operator=(const pinned&) = delete;
  ~pinned() { EXPECT_CUDA(cudaFreeHost(data_)); }

  T* get() const { return data_; }
  T& operator[](std::size_t index) const { return data_[index]; }

 private:
  T* data_ = nullptr;
};

class stream {
 public:
  stream() { EXPECT_CUDA(cudaStreamCreateWithFlags(&raw_, cudaStreamNonBlocking)); }
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;
  ~stream() { EXPECT_CUDA(cudaStreamDestroy(raw_)); }

  operator cudaStream_t() const { return raw_; }
  void wait() const { EXPECT_CUDA(cudaStreamSynchronize(raw_)); }

 private:
  cudaStream_t raw_ = nullptr;
};

/// Keeps a stream busy. The test fails if anything waited for the stream meanwhile.
class gate {
 public:
  explicit gate(cudaStream_t held);
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate();

  void open() const;

 private:
  pinned<int> flags_{2};
};

class graph {
 public:
  graph(cudaStream_t captured, const std::function<void()>& work);
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph();

  cudaError_t try_launch(cudaStream_t on) const { return cudaGraphLaunch(executable_, on); }
  void launch(cudaStream_t on) const { EXPECT_CUDA(try_launch(on)); }

 private:
  cudaGraphExec_t executable_ = nullptr;
};

/// One more reader, in a library that is loaded for this object's life.
class plugin {
 public:
  plugin();
  plugin(const plugin&) = delete;
  plugin& operator=(const plugin&) = delete;
  ~plugin();

  reader kernels{};

 private:
  void* library_;
};

view seen_by(const reader& file, cudaStream_t on);

/// What every file's kernel sees. The test fails if they disagree.
view seen(cudaStream_t on);

}  // namespace probe
