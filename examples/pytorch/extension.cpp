// A PyTorch operator around the racy library in ../filters, with a bank for each stream.

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

#include <cbank/bank.hpp>

#include <cstring>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "filters/convolve.hpp"

namespace {

const cbank::bank& bank_of(c10::cuda::CUDAStream stream) {
  static std::mutex mutex;
  static std::unordered_map<c10::cuda::CUDAStream, cbank::bank> banks;
  const std::scoped_lock lock(mutex);
  return banks.try_emplace(stream, cbank::matching("filters::active")).first->second;
}

at::Tensor convolve(const at::Tensor& image, const at::Tensor& weights, bool in_a_bank) {
  filters::filter with{{}, 1};
  TORCH_CHECK(image.is_cuda() && image.is_contiguous() && image.numel() == filters::pixels,
              "the image must be 128 by 128, on a GPU");
  TORCH_CHECK(
      weights.is_cpu() && weights.is_contiguous() && weights.nbytes() == sizeof with.weights,
      "the weights must be 25 by 25, on the CPU");
  std::memcpy(with.weights, weights.const_data_ptr<int>(), sizeof with.weights);
  const c10::cuda::CUDAGuard device(image.device());
  const c10::cuda::CUDAStream stream = c10::cuda::getCurrentCUDAStream();
  at::Tensor out = at::empty_like(image);

  std::optional<cbank::bank::scope> in;
  if (in_a_bank) in.emplace(bank_of(stream));
  C10_CUDA_CHECK(filters::convolve(with, image.const_data_ptr<int>(), out.data_ptr<int>(), stream));
  return out;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
TORCH_LIBRARY(filters, library) { library.def("convolve", convolve); }
