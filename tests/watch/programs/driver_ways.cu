// Every way to write a constant and to launch a kernel through the driver API.
#include "driver_objects.cuh"
#include "trials.cuh"

SUBJECT(any_copy);
SUBJECT(any_copy_async);
SUBJECT(host_copy);
SUBJECT(host_copy_async);
SUBJECT(device_copy);
SUBJECT(device_copy_async);
SUBJECT(peer_copy);
SUBJECT(peer_copy_async);

void linear_copies(bench& t) {
  constexpr std::size_t size = subject_bytes;
  const CUdeviceptr from = at(t.on_device);
  CUcontext here = current_context();
  try_write(t, any_copy_subject, nullptr, [&](auto& c) { OK(cuMemcpy(at(c), from, size)); });
  try_write(t, any_copy_async_subject, t.b,
            [&](auto& c) { OK(cuMemcpyAsync(at(c), at(t.pinned), size, t.b)); });
  try_write(t, host_copy_subject, nullptr,
            [&](auto& c) { OK(cuMemcpyHtoD(at(c), t.pageable, size)); });
  try_write(t, host_copy_async_subject, t.b,
            [&](auto& c) { OK(cuMemcpyHtoDAsync(at(c), t.pinned, size, t.b)); });
  try_write(t, device_copy_subject, nullptr, [&](auto& c) { OK(cuMemcpyDtoD(at(c), from, size)); });
  try_write(t, device_copy_async_subject, t.b,
            [&](auto& c) { OK(cuMemcpyDtoDAsync(at(c), from, size, t.b)); });
  try_write(t, peer_copy_subject, nullptr,
            [&](auto& c) { OK(cuMemcpyPeer(at(c), here, from, here, size)); });
  try_write(t, peer_copy_async_subject, t.b,
            [&](auto& c) { OK(cuMemcpyPeerAsync(at(c), here, from, here, size, t.b)); });
}

SUBJECT(copy_2d);
SUBJECT(copy_2d_unaligned);
SUBJECT(copy_2d_async);
SUBJECT(copy_3d);
SUBJECT(copy_3d_async);
SUBJECT(peer_copy_3d);
SUBJECT(peer_copy_3d_async);

void box_copies(bench& t) {
  const auto flat = [&](const subject& c, const std::function<CUresult(CUDA_MEMCPY2D*)>& call) {
    auto copy = rows<CUDA_MEMCPY2D>(at(c), at(t.pinned));
    OK(call(&copy));
  };
  const auto deep = [&](const subject& c, const std::function<CUresult(CUDA_MEMCPY3D*)>& call) {
    auto copy = layer<CUDA_MEMCPY3D>(at(c), at(t.pinned));
    OK(call(&copy));
  };
  const auto peer = [&](const subject& c,
                        const std::function<CUresult(CUDA_MEMCPY3D_PEER*)>& call) {
    auto copy = layer<CUDA_MEMCPY3D_PEER>(at(c), at(t.on_device));
    copy.dstMemoryType = copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstContext = copy.srcContext = current_context();
    OK(call(&copy));
  };
  try_write(t, copy_2d_subject, nullptr, [&](auto& c) { flat(c, cuMemcpy2D); });
  try_write(t, copy_2d_unaligned_subject, nullptr, [&](auto& c) { flat(c, cuMemcpy2DUnaligned); });
  try_write(t, copy_2d_async_subject, t.b,
            [&](auto& c) { flat(c, [&](auto* copy) { return cuMemcpy2DAsync(copy, t.b); }); });
  try_write(t, copy_3d_subject, nullptr, [&](auto& c) { deep(c, cuMemcpy3D); });
  try_write(t, copy_3d_async_subject, t.b,
            [&](auto& c) { deep(c, [&](auto* copy) { return cuMemcpy3DAsync(copy, t.b); }); });
  try_write(t, peer_copy_3d_subject, nullptr, [&](auto& c) { peer(c, cuMemcpy3DPeer); });
  try_write(t, peer_copy_3d_async_subject, t.b,
            [&](auto& c) { peer(c, [&](auto* copy) { return cuMemcpy3DPeerAsync(copy, t.b); }); });
}

SUBJECT(from_array);
SUBJECT(from_array_2d);
SUBJECT(batch_from_floats);
SUBJECT(batch_from_half_pairs);
SUBJECT(batch_from_normalised_pairs);
SUBJECT(batch_from_pixels);

void array_copies(bench& t) {
  CUarray line = new_array(CU_AD_FORMAT_FLOAT, 1, 4);
  try_write(t, from_array_subject, nullptr,
            [&](auto& c) { OK(cuMemcpyAtoD(at(c), line, 0, subject_bytes)); });
  try_write(t, from_array_2d_subject, t.b, [&](auto& c) {
    auto copy = rows<CUDA_MEMCPY2D>(at(c), 0);
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcArray = new_array(CU_AD_FORMAT_FLOAT, 1, 2, 2);
    OK(cuMemcpy2DAsync(&copy, t.b));
  });
  // Each format has elements of four bytes.
  const auto try_batch = [&](const subject& target, CUarray_format format, unsigned channels) {
    CUDA_MEMCPY3D_BATCH_OP copy = batched_copy(at(target), 0);
    copy.src.type = CU_MEMCPY_OPERAND_TYPE_ARRAY;
    copy.src.op.array = {new_array(format, channels, 2, 2), {}};
    copy.extent = {2, 2, 1};
    try_write(t, target, t.b, [&](auto&) { OK(cuMemcpy3DBatchAsync(1, &copy, 0, t.b)); });
  };
  try_batch(batch_from_floats_subject, CU_AD_FORMAT_FLOAT, 1);
  try_batch(batch_from_half_pairs_subject, CU_AD_FORMAT_HALF, 2);
  try_batch(batch_from_normalised_pairs_subject, CU_AD_FORMAT_UNORM_INT16X2, 2);
  try_batch(batch_from_pixels_subject, CU_AD_FORMAT_UNSIGNED_INT8, 4);
}

SUBJECT(fill_8);
SUBJECT(fill_16);
SUBJECT(fill_32);
SUBJECT(fill_8_async);
SUBJECT(fill_16_async);
SUBJECT(fill_32_async);
SUBJECT(fill_2d_8);
SUBJECT(fill_2d_16);
SUBJECT(fill_2d_32);
SUBJECT(fill_2d_8_async);
SUBJECT(fill_2d_16_async);
SUBJECT(fill_2d_32_async);

void fills(bench& t) {
  try_write(t, fill_8_subject, nullptr, [&](auto& c) { OK(cuMemsetD8(at(c), 1, 16)); });
  try_write(t, fill_16_subject, nullptr, [&](auto& c) { OK(cuMemsetD16(at(c), 1, 8)); });
  try_write(t, fill_32_subject, nullptr, [&](auto& c) { OK(cuMemsetD32(at(c), 1, 4)); });
  try_write(t, fill_8_async_subject, t.b, [&](auto& c) { OK(cuMemsetD8Async(at(c), 1, 16, t.b)); });
  try_write(t, fill_16_async_subject, t.b,
            [&](auto& c) { OK(cuMemsetD16Async(at(c), 1, 8, t.b)); });
  try_write(t, fill_32_async_subject, t.b,
            [&](auto& c) { OK(cuMemsetD32Async(at(c), 1, 4, t.b)); });
  try_write(t, fill_2d_8_subject, nullptr, [&](auto& c) { OK(cuMemsetD2D8(at(c), 8, 1, 8, 2)); });
  try_write(t, fill_2d_16_subject, nullptr, [&](auto& c) { OK(cuMemsetD2D16(at(c), 8, 1, 4, 2)); });
  try_write(t, fill_2d_32_subject, nullptr, [&](auto& c) { OK(cuMemsetD2D32(at(c), 8, 1, 2, 2)); });
  try_write(t, fill_2d_8_async_subject, t.b,
            [&](auto& c) { OK(cuMemsetD2D8Async(at(c), 8, 1, 8, 2, t.b)); });
  try_write(t, fill_2d_16_async_subject, t.b,
            [&](auto& c) { OK(cuMemsetD2D16Async(at(c), 8, 1, 4, 2, t.b)); });
  try_write(t, fill_2d_32_async_subject, t.b,
            [&](auto& c) { OK(cuMemsetD2D32Async(at(c), 8, 1, 2, 2, t.b)); });
}

SUBJECT(changed_copy_node);
SUBJECT(changed_general_node);
SUBJECT(captured_into_graph);
SUBJECT(instantiated_with_params);

void graph_writes(bench& t) {
  try_write(t, changed_copy_node_subject, t.b, [&](auto& c) {
    CUgraph graph = new_graph();
    const auto copy = layer<CUDA_MEMCPY3D>(at(c), at(t.pinned));
    OK(cuGraphMemcpyNodeSetParams(add_copy(graph, t.on_device, t.pinned), &copy));
    run(graph, t.b);
  });
  try_write(t, changed_general_node_subject, t.b, [&](auto& c) {
    CUgraph graph = new_graph();
    CUgraphNodeParams params{CU_GRAPH_NODE_TYPE_MEMCPY};
    params.memcpy.copyCtx = current_context();
    params.memcpy.copyParams = layer<CUDA_MEMCPY3D>(at(c), at(t.pinned));
    OK(cuGraphNodeSetParams(add_copy(graph, t.on_device, t.pinned), &params));
    run(graph, t.b);
  });
  try_write(t, captured_into_graph_subject, t.b, [&](auto& c) {
    CUgraph graph = new_graph();
    OK(cuStreamBeginCaptureToGraph(t.blocking, graph, nullptr, nullptr, 0,
                                   CU_STREAM_CAPTURE_MODE_GLOBAL));
    t.upload(c, t.blocking);
    OK(cuStreamEndCapture(t.blocking, &graph));
    run(graph, t.b);
  });
  try_write(t, instantiated_with_params_subject, t.b, [&](auto& c) {
    CUgraphExec exec = nullptr;
    CUDA_GRAPH_INSTANTIATE_PARAMS params{};
    OK(cuGraphInstantiateWithParams(&exec, copy_graph(c.address(), t.pinned), &params));
    OK(cuGraphLaunch(exec, t.b));
    OK(cuGraphExecDestroy(exec));
  });
}

SUBJECT(legacy_launch);
SUBJECT(grid_launch);
SUBJECT(grid_launch_async);
SUBJECT(multi_device_launch);
SUBJECT(library_kernel_node);

void launches(bench& t) {
  const auto prepared = [&](const subject& c) {
    CUfunction function = function_of(c.reader);
    OK(cuFuncSetBlockShape(function, 1, 1, 1));
    OK(cuParamSetv(function, 0, t.arguments()[0], sizeof(void*)));
    OK(cuParamSetSize(function, sizeof(void*)));
    return function;
  };
  try_launch(t, legacy_launch_subject, cudaStreamLegacy,
             [&](auto& c) { OK(cuLaunch(prepared(c))); });
  try_launch(t, grid_launch_subject, cudaStreamLegacy,
             [&](auto& c) { OK(cuLaunchGrid(prepared(c), 1, 1)); });
  try_launch(t, grid_launch_async_subject, t.a,
             [&](auto& c) { OK(cuLaunchGridAsync(prepared(c), 1, 1, t.a)); });
  try_launch(t, multi_device_launch_subject, t.a, [&](auto& c) {
    CUDA_LAUNCH_PARAMS launch{function_of(c.reader), 1, 1, 1, 1, 1, 1, 0, t.a, t.arguments()};
    OK(cuLaunchCooperativeKernelMultiDevice(&launch, 1, 0));
  });
  try_launch(t, library_kernel_node_subject, t.a, [&](auto& c) {
    CUDA_KERNEL_NODE_PARAMS params{nullptr, 1, 1, 1, 1, 1, 1, 0, t.arguments()};
    OK(cudaGetKernel(&params.kern, reinterpret_cast<const void*>(c.reader)));
    CUgraph graph = new_graph();
    CUgraphNode node = nullptr;
    OK(cuGraphAddKernelNode(&node, graph, nullptr, 0, &params));
    CUgraphExec exec = instantiate(graph);
    OK(cuGraphExecKernelNodeSetParams(exec, node, &params));
    OK(cuGraphLaunch(exec, t.a));
  });
}

int main(int argc, char** argv) {
  racy = is_racy(argc, argv);
  bench t;
  linear_copies(t);
  box_copies(t);
  array_copies(t);
  fills(t);
  graph_writes(t);
  launches(t);
}
