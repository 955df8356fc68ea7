// The few driver calls that the watcher makes, over plain structs. A handle is a struct's address.
#pragma once

#include <cuda.h>

#include <map>
#include <string>
#include <vector>

struct CUctx_st {};
struct CUevent_st {};
struct CUgraphExec_st {};

struct CUstream_st {
  unsigned flags = CU_STREAM_NON_BLOCKING;
  bool capturing = false;
  CUgraphNode last_captured = nullptr;
};

struct CUarray_st {
  CUDA_ARRAY3D_DESCRIPTOR shape;
};

struct CUfunc_st {
  CUmodule module;
  const char* name;
};

struct CUmod_st {
  std::map<std::string, std::pair<CUdeviceptr, std::size_t>> globals = {};
  std::vector<CUfunction> functions = {};
};

struct CUgraphNode_st {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  std::vector<CUgraphNode> after = {};
  CUfunction function = nullptr;
  CUDA_MEMCPY3D copy = {};  // NOLINT(bugprone-invalid-enum-default-initialization)
  CUgraph child = nullptr;
  CUevent event = nullptr;
};

struct CUgraph_st {
  std::vector<CUgraphNode> nodes;
};

namespace fake_driver {

/// Addresses below this are the device's.
inline constexpr CUdeviceptr device_end = 0x10000;
/// The one pinned address.
inline const void* pinned = nullptr;
/// The one managed address.
inline constexpr CUdeviceptr managed = 0x9000;
inline bool reaches_pageable_memory = false;

}  // namespace fake_driver
