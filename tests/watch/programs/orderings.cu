// What orders a launch before an upload, what only may, and what looks as if it did.
#include <atomic>
#include <thread>

#include "trials.cuh"

__global__ void idle() {}

SUBJECT(stream_wait);
SUBJECT(stream_query);
SUBJECT(event_wait);
SUBJECT(event_query);
SUBJECT(elapsed_time);
SUBJECT(wait_in_another_thread);
SUBJECT(blocking_download);
SUBJECT(legacy_after_blocking);
SUBJECT(blocking_after_legacy);
SUBJECT(legacy_between);
SUBJECT(legacy_after_per_thread);
SUBJECT(event_in_graph);
SUBJECT(event_replaced_in_graph);

void sound_orderings(bench& t) {
  int value = 0;
  const auto record = [&] { OK(cudaEventRecord(t.event, t.a)); };
  try_order(t, stream_wait_subject, ordered, t.a, t.b, [&] { OK(cudaStreamSynchronize(t.a)); });
  try_order(t, stream_query_subject, ordered, t.a, t.b, [&] {
    while (cudaStreamQuery(t.a) == cudaErrorNotReady) std::this_thread::yield();
  });
  try_order(t, event_wait_subject, ordered, t.a, t.b, [&] {
    record();
    OK(cudaEventSynchronize(t.event));
  });
  try_order(t, event_query_subject, ordered, t.a, t.b, [&] {
    record();
    while (cudaEventQuery(t.event) == cudaErrorNotReady) std::this_thread::yield();
  });
  try_order(t, elapsed_time_subject, ordered, t.a, t.b, [&] {
    record();
    float elapsed = 0;
    while (cudaEventElapsedTime(&elapsed, t.event, t.event) == cudaErrorNotReady) {
      std::this_thread::yield();
    }
  });
  try_order(t, wait_in_another_thread_subject, ordered, t.a, t.b,
            [&] { std::thread([&] { OK(cudaStreamSynchronize(t.a)); }).join(); });
  try_order(t, blocking_download_subject, ordered, nullptr, t.b,
            [&] { OK(cudaMemcpy(&value, t.out, sizeof value, cudaMemcpyDeviceToHost)); });
  try_order(t, legacy_after_blocking_subject, ordered, t.blocking, cudaStreamLegacy, nothing);
  try_order(t, blocking_after_legacy_subject, ordered, cudaStreamLegacy, t.blocking, nothing);
  try_order(t, legacy_between_subject, ordered, t.blocking, cudaStreamPerThread,
            [] { idle<<<1, 1, 0, cudaStreamLegacy>>>(); });
  try_order(t, legacy_after_per_thread_subject, ordered, cudaStreamPerThread, cudaStreamLegacy,
            nothing);
  try_order(t, event_in_graph_subject, ordered, t.a, t.b, [&] {
    run(capture(t.a, [&] { OK(cudaEventRecordWithFlags(t.event, t.a, cudaEventRecordExternal)); }),
        t.a);
    run(capture(t.b, [&] { OK(cudaStreamWaitEvent(t.b, t.event, cudaEventWaitExternal)); }), t.b);
  });
  try_order(t, event_replaced_in_graph_subject, ordered, t.a, t.b, [&] {
    cudaEvent_t replacement = nullptr;
    OK(cudaEventCreate(&replacement));
    for (cudaStream_t stream : {t.a, t.b}) {
      const bool records = stream == t.a;
      cudaGraph_t graph = new_graph();
      cudaGraphNode_t node = nullptr;
      OK((records ? cudaGraphAddEventRecordNode : cudaGraphAddEventWaitNode)(&node, graph, nullptr,
                                                                             0, t.event));
      cudaGraphExec_t exec = instantiate(graph);
      OK((records ? cudaGraphExecEventRecordNodeSetEvent : cudaGraphExecEventWaitNodeSetEvent)(
          exec, node, replacement));
      OK(cudaGraphLaunch(exec, stream));
    }
  });
}

SUBJECT(legacy_allocation_between);
SUBJECT(free_between);
SUBJECT(host_function);
SUBJECT(pageable_download);
SUBJECT(shared_event);

void unpromised_orderings(bench& t) {
  try_order(t, legacy_allocation_between_subject, "warning", t.blocking, cudaStreamPerThread, [] {
    void* memory = nullptr;
    OK(cudaMallocAsync(&memory, 4, cudaStreamLegacy));
  });
  int* spare = nullptr;
  OK(cudaMalloc(&spare, sizeof(int)));
  try_order(t, free_between_subject, "warning", t.a, t.b, [&] { OK(cudaFree(spare)); });
  try_order(t, host_function_subject, "warning", t.a, t.b, [&] {
    static std::atomic<bool> done;
    OK(cudaLaunchHostFunc(t.a, [](void*) { done = true; }, nullptr));
    while (!done) std::this_thread::yield();
  });
  try_order(t, shared_event_subject, "warning", t.a, t.b, [&] {
    cudaEvent_t shared = nullptr;
    cudaIpcEventHandle_t handle{};
    OK(cudaEventCreateWithFlags(&shared, cudaEventInterprocess | cudaEventDisableTiming));
    OK(cudaIpcGetEventHandle(&handle, shared));
    OK(cudaEventRecord(shared, t.a));
  });
  int value = 0;
  try_order(t, pageable_download_subject, "warning", t.a, t.b,
            [&] { OK(cudaMemcpyAsync(&value, t.out, sizeof value, cudaMemcpyDeviceToHost, t.a)); });
}

SUBJECT(wrong_stream_waited);
SUBJECT(wait_before_record);
SUBJECT(event_recorded_again);
SUBJECT(two_blocking_streams);
SUBJECT(download_beside_non_blocking);
SUBJECT(device_copy_between);
SUBJECT(stream_destroyed);

void false_orderings(bench& t) {
  int value = 0;
  try_order(t, wrong_stream_waited_subject, "error", t.a, t.b,
            [&] { OK(cudaStreamSynchronize(t.b)); });
  try_order(t, wait_before_record_subject, "error", t.a, t.b, [&] {
    OK(cudaStreamWaitEvent(t.b, t.event));
    OK(cudaEventRecord(t.event, t.a));
  });
  try_order(t, event_recorded_again_subject, "error", t.a, t.b, [&] {
    OK(cudaEventRecord(t.event, t.a));
    t.order(t.blocking, t.b);
  });
  try_order(t, two_blocking_streams_subject, "error", t.blocking, cudaStreamPerThread, nothing);
  try_order(t, download_beside_non_blocking_subject, "error", t.a, t.b,
            [&] { OK(cudaMemcpy(&value, t.out, sizeof value, cudaMemcpyDeviceToHost)); });
  try_order(t, device_copy_between_subject, "error", nullptr, t.b,
            [&] { OK(cudaMemcpy(t.on_device, t.out, sizeof value, cudaMemcpyDeviceToDevice)); });
  cudaStream_t brief = nullptr;
  OK(cudaStreamCreateWithFlags(&brief, cudaStreamNonBlocking));
  try_order(t, stream_destroyed_subject, "error", brief, t.b,
            [&] { OK(cudaStreamDestroy(brief)); });
}

SUBJECT(pageable_then_launch);
SUBJECT(pinned_then_launch);
SUBJECT(default_stream);
SUBJECT(forked_capture);
SUBJECT(joined_capture);

void other_shapes(bench& t) {
  OK(cudaMemcpyToSymbol(pageable_then_launch, t.pageable, subject_bytes));
  t.launch(pageable_then_launch_subject, t.a);
  expect("error", "race", "pageable_then_launch");

  OK(cudaMemcpyToSymbol(pinned_then_launch, t.pinned, subject_bytes));
  t.launch(pinned_then_launch_subject, t.a);

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  try_order(t, default_stream_subject, "error", t.blocking, nullptr, nothing);
#else
  try_order(t, default_stream_subject, ordered, t.blocking, nullptr, nothing);
#endif

  for (const subject* c : {&forked_capture_subject, &joined_capture_subject}) {
    const auto work = [&] {
      t.upload(*c, t.a);
      t.order(t.a, t.b);
      t.launch(*c, t.b);
      if (c == &joined_capture_subject) t.order(t.b, t.a);
      OK(cudaMemsetAsync(c->address(), 0, subject_bytes, t.a));
      t.order(t.b, t.a);
    };
    // Launches of one graph follow each other, even in different streams.
    cudaGraphExec_t exec = instantiate(capture(t.a, work));
    OK(cudaGraphLaunch(exec, t.a));
    OK(cudaGraphLaunch(exec, t.b));
  }
  expect("error", "race", "forked_capture");
  OK(cudaDeviceSynchronize());
}

int main() {
  bench t;
  sound_orderings(t);
  unpromised_orderings(t);
  false_orderings(t);
  other_shapes(t);
}
