#pragma once

// The types that some toolkits from 12.0 on lack, as far as the wrappers read them.

#include <cuda_runtime_api.h>

#include <cstddef>

/// CUDA 12's cudaLaunchParams.
struct launch_on_one_device {
  void* kernel;
  dim3 grid;
  dim3 block;
  void** arguments;
  size_t shared;
  cudaStream_t stream;
};

/// cudaGraphNodeParams. What a toolkit does not know of it is zero.
struct any_node {
  struct kernel_parameters {
    cudaKernelNodeParams first;
    void* context;
    int function_type;  ///< Zero lets cudart find out.
  };
  struct copy_parameters {
    int reserved[4];
    cudaMemcpy3DParms copy;
  };

  cudaGraphNodeType type;
  int reserved[3];
  union {
    long long whole[30];
    kernel_parameters kernel;
    copy_parameters memcpy;
    cudaMemsetParams memset;
    cudaGraph_t child;
  };
};

/// cudaMemcpy3DBatchOp.
struct volume_copy {
  struct operand {
    int type;  ///< 1 for a pointer.
    void* pointer;
    size_t rest[3];
  };

  operand from;
  operand to;
  cudaExtent extent;
  int order;
  unsigned flags;
};

#if CUDART_VERSION >= 12020
static_assert(sizeof(any_node) == sizeof(cudaGraphNodeParams) &&
              offsetof(any_node, kernel) == offsetof(cudaGraphNodeParams, kernel) &&
              offsetof(cudaKernelNodeParams, extra) == offsetof(cudaKernelNodeParamsV2, extra) &&
              offsetof(any_node::copy_parameters, copy) ==
                  offsetof(cudaMemcpyNodeParams, copyParams) &&
              offsetof(cudaMemsetParams, height) == offsetof(cudaMemsetParamsV2, height));
#endif
#if CUDART_VERSION >= 12080
static_assert(sizeof(volume_copy) == sizeof(cudaMemcpy3DBatchOp) &&
              offsetof(volume_copy, to) == offsetof(cudaMemcpy3DBatchOp, dst) &&
              cudaMemcpyOperandTypePointer == 1);
#endif
#if CUDART_VERSION >= 13010
static_assert(offsetof(any_node::kernel_parameters, context) ==
              offsetof(cudaKernelNodeParamsV2, ctx));
#endif
