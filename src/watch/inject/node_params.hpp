// A graph node's parameters in the driver's one general form, whichever call supplied them.
#pragma once

#include <cuda.h>

namespace cbank::watch {

/// Asks the driver. A conditional node gives only its type.
CUgraphNodeParams params_of(CUgraphNode node);

CUgraphNodeParams params_of(const CUDA_KERNEL_NODE_PARAMS_v1& kernel);
CUgraphNodeParams params_of(const CUDA_KERNEL_NODE_PARAMS_v2& kernel);
CUgraphNodeParams params_of(const CUDA_MEMCPY3D& copy);
CUgraphNodeParams params_of(const CUDA_MEMSET_NODE_PARAMS& fill);
CUgraphNodeParams params_of(const CUDA_BATCH_MEM_OP_NODE_PARAMS& batch);
CUgraphNodeParams params_of(CUgraph child);
/// `type` is that of an event record or an event wait.
CUgraphNodeParams params_of(CUgraphNodeType type, CUevent marker);

}  // namespace cbank::watch
