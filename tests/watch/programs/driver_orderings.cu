// Whether the driver's rarer calls order a launch before an upload.
#include "driver_objects.cuh"
#include "trials.cuh"

SUBJECT(array_to_host);
SUBJECT(host_to_array);
SUBJECT(pageable_to_array);
SUBJECT(device_to_array);
SUBJECT(array_to_array);
SUBJECT(box_to_array);
SUBJECT(host_to_array_async);
SUBJECT(array_to_pinned_async);
SUBJECT(array_to_pageable_async);

void array_copies(bench& t) {
  constexpr std::size_t size = subject_bytes;
  CUarray array = new_array(CU_AD_FORMAT_FLOAT, 1, 4);
  CUarray other = new_array(CU_AD_FORMAT_FLOAT, 1, 4);
  auto box = rows<CUDA_MEMCPY2D>(0, at(t.on_device));
  box.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  box.dstArray = new_array(CU_AD_FORMAT_FLOAT, 1, 2, 2);
  const auto between = [&](const subject& c, const char* level, const auto& copy) {
    try_order(t, c, level, nullptr, t.b, [&] { OK(copy()); });
  };
  between(host_to_array_subject, ordered, [&] { return cuMemcpyHtoA(array, 0, t.pinned, size); });
  between(pageable_to_array_subject, ordered,
          [&] { return cuMemcpyHtoA(array, 0, t.pageable, size); });
  between(array_to_host_subject, ordered, [&] { return cuMemcpyAtoH(t.pageable, array, 0, size); });
  between(device_to_array_subject, "error",
          [&] { return cuMemcpyDtoA(other, 0, at(t.on_device), size); });
  between(array_to_array_subject, "error", [&] { return cuMemcpyAtoA(other, 0, array, 0, size); });
  between(box_to_array_subject, "error", [&] { return cuMemcpy2DUnaligned(&box); });
  between(host_to_array_async_subject, "error",
          [&] { return cuMemcpyHtoAAsync(array, 0, t.pinned, size, nullptr); });
  between(array_to_pinned_async_subject, "error",
          [&] { return cuMemcpyAtoHAsync(t.pinned, array, 0, size, nullptr); });
  between(array_to_pageable_async_subject, "warning",
          [&] { return cuMemcpyAtoHAsync(t.pageable, array, 0, size, nullptr); });
}

SUBJECT(pinned_fill);
SUBJECT(context_wait);

void sound_orderings(bench& t) {
  try_order(t, pinned_fill_subject, ordered, nullptr, t.b,
            [&] { OK(cuMemsetD32(at(t.pinned), 1, 4)); });
  try_order(t, context_wait_subject, ordered, t.a, t.b, [] { OK(cuCtxSynchronize()); });
}

SUBJECT(pool_allocation);
SUBJECT(stream_free);
SUBJECT(graph_upload);

/// An item of the legacy stream that gives the device no work may not order the streams around it.
void idle_legacy_items(bench& t) {
  const auto through_legacy = [&](const subject& c, const auto& call) {
    try_order(t, c, "warning", t.blocking, CU_STREAM_PER_THREAD, [&] { OK(call()); });
  };
  CUmemoryPool pool = nullptr;
  CUdeviceptr block = 0;
  OK(cuDeviceGetDefaultMemPool(&pool, 0));
  through_legacy(pool_allocation_subject,
                 [&] { return cuMemAllocFromPoolAsync(&block, 4, pool, CU_STREAM_LEGACY); });
  through_legacy(stream_free_subject, [&] { return cuMemFreeAsync(block, CU_STREAM_LEGACY); });
  CUgraphExec exec = instantiate(copy_graph(t.on_device, t.pinned));
  through_legacy(graph_upload_subject, [&] { return cuGraphUpload(exec, CU_STREAM_LEGACY); });
}

SUBJECT(pinned_free);
SUBJECT(unregistration);
SUBJECT(callback);
SUBJECT(host_node);

void unpromised_orderings(bench& t) {
  void* spare = nullptr;
  OK(cuMemAllocHost(&spare, 4));
  try_order(t, pinned_free_subject, "warning", t.a, t.b, [&] { OK(cuMemFreeHost(spare)); });
  alignas(4096) static char page[4096];
  OK(cuMemHostRegister(page, sizeof page, 0));
  try_order(t, unregistration_subject, "warning", t.a, t.b, [&] { OK(cuMemHostUnregister(page)); });
  try_order(t, callback_subject, "warning", t.a, t.b,
            [&] { OK(cuStreamAddCallback(t.a, [](CUstream, CUresult, void*) {}, nullptr, 0)); });
  try_order(t, host_node_subject, "warning", t.a, t.b, [&] {
    run(capture(t.a, [&] { OK(cuLaunchHostFunc(t.a, [](void*) {}, nullptr)); }), t.a);
  });
}

/// Stream memory operations that fill a subject.
struct stores {
  static constexpr unsigned count = 2;
  CUstreamBatchMemOpParams list[count] =
      {};  // NOLINT(bugprone-invalid-enum-default-initialization)

  explicit stores(CUdeviceptr to) {
    for (CUstreamBatchMemOpParams& store : list) {
      store.writeValue.operation = CU_STREAM_MEM_OP_WRITE_VALUE_64;
      store.writeValue.address = to;
      to += 8;
    }
  }

  CUDA_BATCH_MEM_OP_NODE_PARAMS node() { return {current_context(), count, list, 0}; }
};

SUBJECT(narrow_flag);
SUBJECT(wide_flag);
SUBJECT(stored);
SUBJECT(stored_in_batch);
SUBJECT(stored_by_node);
SUBJECT(stored_by_changed_node);

void memory_operations(bench& t) {
  const CUdeviceptr flag = at(t.on_device);
  OK(cuMemsetD8(flag, 0, subject_bytes));
  try_order(t, narrow_flag_subject, "warning", t.a, t.b, [&] {
    OK(cuStreamWriteValue32(t.a, flag, 1, 0));
    OK(cuStreamWaitValue32(t.b, flag, 1, CU_STREAM_WAIT_VALUE_EQ));
  });
  try_order(t, wide_flag_subject, "warning", t.a, t.b, [&] {
    OK(cuStreamWriteValue64(t.a, flag, 2, 0));
    OK(cuStreamWaitValue64(t.b, flag, 2, CU_STREAM_WAIT_VALUE_EQ));
  });

  // A store to a constant is an upload. An unseen one would leave it unwritten.
  try_write(t, stored_subject, t.b, [&](auto& c) {
    OK(cuStreamWriteValue64(t.b, at(c), 1, 0));
    OK(cuStreamWriteValue64(t.b, at(c) + 8, 1, 0));
  });
  try_write(t, stored_in_batch_subject, t.b,
            [&](auto& c) { OK(cuStreamBatchMemOp(t.b, stores::count, stores(at(c)).list, 0)); });
  CUgraphNode node = nullptr;
  const auto storing = [&](CUdeviceptr to) {
    CUgraph graph = new_graph();
    stores batch(to);
    const CUDA_BATCH_MEM_OP_NODE_PARAMS params = batch.node();
    OK(cuGraphAddBatchMemOpNode(&node, graph, nullptr, 0, &params));
    return instantiate(graph);
  };
  try_write(t, stored_by_node_subject, t.b,
            [&](auto& c) { OK(cuGraphLaunch(storing(at(c)), t.b)); });
  try_write(t, stored_by_changed_node_subject, t.b, [&](auto& c) {
    CUgraphExec exec = storing(flag);
    stores batch(at(c));
    const CUDA_BATCH_MEM_OP_NODE_PARAMS params = batch.node();
    OK(cuGraphExecBatchMemOpNodeSetParams(exec, node, &params));
    OK(cuGraphLaunch(exec, t.b));
  });
}

int main() {
  bench t;
  array_copies(t);
  sound_orderings(t);
  idle_legacy_items(t);
  unpromised_orderings(t);
  memory_operations(t);
}
