#include "filters/worker.hpp"

#include <optional>
#include <random>
#include <vector>

#include "common/cuda.hpp"
#include "filters/convolve.hpp"

namespace filters {
namespace {

using example::check;

filter random_blur(std::mt19937& random) {
  filter blur{};
  for (auto& row : blur.weights) {
    for (int& weight : row) blur.divisor += weight = static_cast<int>(1 + random() % 16);
  }
  return blur;
}

template <class T>
example::device_array<T> to_device(const std::vector<T>& values, cudaStream_t stream) {
  auto copy = example::make_device_array<T>(values.size());
  check(cudaMemcpyAsync(copy.get(), values.data(), values.size() * sizeof(T), cudaMemcpyDefault,
                        stream));
  check(cudaStreamSynchronize(stream));
  return copy;
}

struct picture {
  example::device_array<int> image;
  example::device_array<int> expected;
};

picture random_picture(const filter& with, std::mt19937& random, cudaStream_t stream) {
  std::vector<int> image(pixels);
  for (int& pixel : image) pixel = static_cast<int>(random() % 65536);
  std::vector<int> expected;
  expected.reserve(pixels);
  for (int at = 0; at < pixels; ++at) {
    expected.push_back(filtered(with, image.data(), at % side, at / side));
  }
  return {to_device(image, stream), to_device(expected, stream)};
}

}  // namespace

unsigned long long count_wrong_pixels(unsigned worker, int images, bool leased) {
  const example::stream own = example::make_stream();
  cudaStream_t stream = own.get();
  std::mt19937 random(worker);
  const filter mine = random_blur(random);
  const picture pictures[] = {random_picture(mine, random, stream),
                              random_picture(mine, random, stream)};
  const auto out = example::make_device_array<int>(pixels);
  const auto wrong = to_device(std::vector<unsigned long long>(1), stream);

  for (int i = 0; i < images; ++i) {
    const picture& next = pictures[i % 2];
    {
      std::optional<cbank::lease> held;
      if (leased) held.emplace(stream, active);
      cbank::set(active, mine, stream);
      launch_convolve(next.image.get(), out.get(), stream);
    }
    launch_compare(out.get(), next.expected.get(), wrong.get(), stream);
  }

  unsigned long long total = 0;
  check(cudaMemcpyAsync(&total, wrong.get(), sizeof total, cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
  return total;
}

}  // namespace filters
