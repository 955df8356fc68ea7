#include "watch/inject/transfer.hpp"

namespace cbank::watch {
namespace {

/// Packed and compressed formats are taken to have a byte for each channel.
std::size_t channel_size(CUarray_format format) {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT: return 4;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
    case CU_AD_FORMAT_UNORM_INT16X1:
    case CU_AD_FORMAT_UNORM_INT16X2:
    case CU_AD_FORMAT_UNORM_INT16X4:
    case CU_AD_FORMAT_SNORM_INT16X1:
    case CU_AD_FORMAT_SNORM_INT16X2:
    case CU_AD_FORMAT_SNORM_INT16X4: return 2;
    default: return 1;
  }
}

std::size_t element_size(const CUmemcpy3DOperand& operand) {
  if (operand.type != CU_MEMCPY_OPERAND_TYPE_ARRAY) return 1;
  CUDA_ARRAY3D_DESCRIPTOR array{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  cuArray3DGetDescriptor(&array, operand.op.array.array);
  return array.NumChannels * channel_size(array.Format);
}

}  // namespace

transfer transfer_of(const CUDA_MEMCPY3D_BATCH_OP& copy) {
  // Unlike other copies, this one counts in an array's elements. No array is a variable, so only a
  // source's elements matter.
  const std::size_t element = element_size(copy.src);
  const auto side = [&](const CUmemcpy3DOperand& operand) -> transfer::side {
    if (operand.type != CU_MEMCPY_OPERAND_TYPE_POINTER) return {};
    const auto& box = operand.op.ptr;
    const std::size_t pitch = element * (box.rowLength != 0 ? box.rowLength : copy.extent.width);
    const std::size_t rows = box.layerHeight != 0 ? box.layerHeight : copy.extent.height;
    return {box.ptr, false, pitch, pitch * rows};
  };
  return {side(copy.dst),     side(copy.src),    element * copy.extent.width,
          copy.extent.height, copy.extent.depth, is_read_at_once(copy.srcAccessOrder)};
}

std::vector<transfer> transfers_of(std::span<const CUstreamBatchMemOpParams> batch) {
  std::vector<transfer> writes;
  for (const CUstreamBatchMemOpParams& op : batch) {
    const bool wide = op.operation == CU_STREAM_MEM_OP_WRITE_VALUE_64;
    if (wide || op.operation == CU_STREAM_MEM_OP_WRITE_VALUE_32) {
      writes.push_back({on_device(op.writeValue.address), {}, wide ? 8U : 4U});
    }
  }
  return writes;
}

}  // namespace cbank::watch
