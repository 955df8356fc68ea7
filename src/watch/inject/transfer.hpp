// Every kind of copy and memset, in one form.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <span>
#include <vector>

#include "watch/inject/host_memory.hpp"

namespace cbank::watch {

struct transfer {
  struct side {
    CUdeviceptr address = 0;  ///< 0 for an array, and for the source of a memset.
    bool on_device = true;    ///< False if it is, or may be, host memory.
    std::size_t pitch = 0;
    std::size_t slice = 0;

    [[nodiscard]] memory kind() const { return on_device ? memory::device : memory_at(address); }
  };

  side to = {};
  side from = {};
  std::size_t width = 0;
  std::size_t height = 1;
  std::size_t depth = 1;
  bool read_at_once = false;  ///< CUDA has read the source by the time that the call returns.
};

inline bool is_read_at_once(CUmemcpySrcAccessOrder order) {
  return order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
}

inline transfer::side on_device(CUdeviceptr address) { return {address, true}; }
inline transfer::side anywhere(CUdeviceptr address) { return {address, false}; }
inline transfer::side on_host(const void* address) {
  return anywhere(reinterpret_cast<CUdeviceptr>(address));
}

/// From CUDA_MEMCPY2D, CUDA_MEMCPY3D or CUDA_MEMCPY3D_PEER.
template <class Copy>
transfer transfer_of_box(const Copy& copy) {
  const auto side = [](CUmemorytype type, const void* host, CUdeviceptr device, std::size_t pitch) {
    const CUdeviceptr address = type == CU_MEMORYTYPE_HOST ? on_host(host).address : device;
    return transfer::side{address, type == CU_MEMORYTYPE_DEVICE, pitch};
  };
  transfer all{side(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstPitch),
               side(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcPitch),
               copy.WidthInBytes, copy.Height};
  all.to.address += copy.dstXInBytes + (copy.dstY * copy.dstPitch);
  all.from.address += copy.srcXInBytes + (copy.srcY * copy.srcPitch);
  if constexpr (requires { copy.Depth; }) {
    all.depth = copy.Depth;
    all.to.slice = copy.dstPitch * copy.dstHeight;
    all.from.slice = copy.srcPitch * copy.srcHeight;
    all.to.address += copy.dstZ * all.to.slice;
    all.from.address += copy.srcZ * all.from.slice;
  }
  if (copy.dstMemoryType == CU_MEMORYTYPE_ARRAY) all.to = {};
  if (copy.srcMemoryType == CU_MEMORYTYPE_ARRAY) all.from = {};
  return all;
}

inline transfer transfer_of_fill(const CUDA_MEMSET_NODE_PARAMS_v2& fill) {
  return {{fill.dst, true, fill.pitch}, {}, fill.width * fill.elementSize, fill.height};
}

transfer transfer_of(const CUDA_MEMCPY3D_BATCH_OP& copy);

/// The writes of `cuStreamBatchMemOp`, or of its graph node.
std::vector<transfer> transfers_of(std::span<const CUstreamBatchMemOpParams> batch);

}  // namespace cbank::watch
