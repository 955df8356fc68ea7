#include "filters/worker.hpp"

#include <cbank/cbank.hpp>

#include <mutex>
#include <vector>

namespace filters {
namespace {

using example::check;

std::mutex library_mutex;

/// The library keeps its constant to itself, so its callers lease this one in its place.
CBANK_CONSTANT(char, library_turn);

example::device_array<int> to_device(const std::vector<int>& values, cudaStream_t stream) {
  auto copy = example::make_device_array<int>(values.size());
  check(cudaMemcpyAsync(copy.get(), values.data(), values.size() * sizeof(int), cudaMemcpyDefault,
                        stream));
  check(cudaStreamSynchronize(stream));
  return copy;
}

}  // namespace

worker::worker(unsigned seed) {
  std::mt19937 random(seed);
  for (auto& row : filter_.weights) {
    for (int& weight : row) filter_.divisor += weight = static_cast<int>(1 + random() % 16);
  }
  for (picture& one : pictures_) one = random_picture(random);
}

worker::picture worker::random_picture(std::mt19937& random) const {
  std::vector<int> image(pixels);
  std::vector<int> expected(pixels);
  for (int& pixel : image) pixel = static_cast<int>(random() % 65536);
  convolve_on_host(filter_, image.data(), expected.data());
  return {to_device(image, stream_.get()), to_device(expected, stream_.get())};
}

void worker::convolve_safely(guard with, const int* image) {
  const auto call = [&] { check(convolve(filter_, image, out_.get(), stream_.get())); };
  switch (with) {
    case guard::none: call(); break;
    case guard::mutex: {
      const std::scoped_lock held(library_mutex);
      call();
      check(cudaStreamSynchronize(stream_.get()));
      break;
    }
    case guard::lease: {
      const cbank::lease held(stream_.get(), library_turn);
      call();
      break;
    }
    case guard::bank: {
      const cbank::bank::scope in(bank_);
      call();
      break;
    }
  }
}

int worker::run(guard with, int images) {
  // The name is the one that `cbank ls` prints for the library.
  if (with == guard::bank && !bank_) bank_ = cbank::bank(cbank::matching("filters::active"));
  check(cudaMemsetAsync(wrong_.get(), 0, sizeof(int), stream_.get()));
  for (int i = 0; i < images; ++i) {
    const picture& next = pictures_[i % 2];
    convolve_safely(with, next.image.get());
    count_if_wrong(out_.get(), next.expected.get(), wrong_.get(), stream_.get());
  }
  int wrong = 0;
  check(cudaStreamSynchronize(stream_.get()));
  check(cudaMemcpyAsync(&wrong, wrong_.get(), sizeof wrong, cudaMemcpyDefault, stream_.get()));
  check(cudaStreamSynchronize(stream_.get()));
  return wrong;
}

}  // namespace filters
