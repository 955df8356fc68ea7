#include "runtime/extras/tables/table_storage.hpp"

#include <algorithm>
#include <utility>

#include "runtime/extras/store.hpp"

namespace cbank::runtime {

allocation allocation::grown(pool& resources, std::size_t capacity, std::size_t bytes) {
  allocation fresh{0, grown_capacity(capacity, bytes)};
  CUresult status = resources.allocate_whole(&fresh.address, fresh.bytes);
  if (status == CUDA_ERROR_OUT_OF_MEMORY && fresh.bytes > bytes) {
    fresh.bytes = bytes;
    status = resources.allocate_whole(&fresh.address, bytes);
  }
  if (status != CUDA_SUCCESS) {
    fail_call(text(driver().cuMemAlloc.name, " of ", bytes, " bytes"), status);
  }
  return fresh;
}

void table_storage::add(allocation fresh) {
  all_.push_back(fresh);
  if (fresh.bytes > largest_.bytes) largest_ = fresh;
}

bool table_storage::use(CUdeviceptr address) noexcept {
  if (address == in_use_.address) return true;
  const auto found = std::ranges::find(all_, address, &allocation::address);
  if (found != all_.end() && found->bytes > in_use_.bytes) in_use_ = *found;
  return address == 0 || found != all_.end();
}

std::vector<allocation> table_storage::retire() noexcept {
  in_use_ = largest_ = {};
  return std::exchange(all_, {});
}

void table_storage::restore(const std::vector<allocation>& retired) {
  all_.insert(all_.end(), retired.begin(), retired.end());
}

}  // namespace cbank::runtime
