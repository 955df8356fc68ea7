#include "runtime/cuda/table_storage.hpp"

#include <utility>

namespace cbank::runtime::cuda {

CUdeviceptr table_storage::prepare(std::size_t bytes, std::size_t wish) {
  if (bytes <= in_use_.bytes) return in_use_.address;
  if (bytes <= prepared_.bytes) return prepared_.address;
  const relaxed_capture relaxed;
  allocations_.reserve(allocations_.size() + 1);
  allocation fresh{0, wish};
  CUresult status = driver().allocate.attempt(&fresh.address, wish);
  if (status == CUDA_ERROR_OUT_OF_MEMORY && wish > bytes) {
    fresh.bytes = bytes;
    status = driver().allocate.attempt(&fresh.address, bytes);
  }
  if (status != CUDA_SUCCESS)
    fail_call(text(driver().allocate.name, " of ", bytes, " bytes"), status);
  allocations_.push_back(fresh.address);
  prepared_ = fresh;
  return fresh.address;
}

bool table_storage::banks_hold(descriptor wanted) const noexcept {
  return published_ == wanted && !graphs_differ_ && captured_.value_or(wanted) == wanted;
}

void table_storage::commit(descriptor written, bool captured) noexcept {
  if (written.data != in_use_.address) in_use_ = std::exchange(prepared_, {});
  length_ = written.length;
  if (captured) {
    graphs_differ_ = graphs_differ_ || captured_.value_or(written) != written;
    captured_ = written;
  } else {
    published_ = written;
  }
}

void table_storage::restart() noexcept {
  length_ = 0;
  published_.reset();
}

void table_storage::free() {
  std::vector<CUdeviceptr> remaining = std::move(allocations_);
  *this = {};
  allocations_ = std::move(remaining);
  for (; !allocations_.empty(); allocations_.pop_back()) driver().free(allocations_.back());
}

}  // namespace cbank::runtime::cuda
