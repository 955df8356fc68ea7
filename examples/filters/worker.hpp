#pragma once

// One of the threads, and the four ways in which it can call the library.

#include <cbank/bank.hpp>

#include <random>

#include "common/cuda.hpp"
#include "filters/convolve.hpp"

namespace filters {

enum class guard { none, mutex, lease, bank };

/// One caller of the library, with a filter and a stream of its own.
class worker {
 public:
  explicit worker(unsigned seed);

  /// Filters `images` images, and returns how many differ from the CPU's.
  int run(guard with, int images);

 private:
  struct picture {
    example::device_array<int> image;
    example::device_array<int> expected;
  };

  picture random_picture(std::mt19937& random) const;
  void convolve_safely(guard with, const int* image);

  example::stream stream_ = example::make_stream();
  filter filter_{};
  picture pictures_[2];
  example::device_array<int> out_ = example::make_device_array<int>(pixels);
  example::device_array<int> wrong_ = example::make_device_array<int>(1);
  cbank::bank bank_;  ///< Made when it is first used, so that the other guards run on plain CUDA.
};

/// Adds one to `*wrong` if two images on the device differ.
void count_if_wrong(const int* got, const int* expected, int* wrong, cudaStream_t stream);

}  // namespace filters
