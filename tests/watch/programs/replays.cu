// Graphs that replay a stale value or a changed source, after the correct programs that look like
// them.
#include "scenario.cuh"
#include "timer.cuh"

namespace {

__global__ void pause_briefly() { spin(20'000'000); }
__global__ void produce(int* values) { ++values[0]; }

int* new_pinned() {
  int* values = nullptr;
  OK(cudaMallocHost(&values, subject_bytes));
  for (int i = 0; i < 4; ++i) values[i] = 0;
  return values;
}

void upload(const subject& c, const int* source, cudaStream_t stream) {
  OK(cudaMemcpyToSymbolAsync(c.symbol, source, subject_bytes, 0, cudaMemcpyHostToDevice, stream));
}

void set(const subject& c, int value, cudaStream_t stream) {
  const int values[4] = {value, value, value, value};
  upload(c, values, stream);
  OK(cudaStreamSynchronize(stream));
}

void replay(cudaGraphExec_t exec, cudaStream_t stream) {
  OK(cudaGraphLaunch(exec, stream));
  OK(cudaStreamSynchronize(stream));
}

cudaGraphExec_t reader_graph(
    bench& t, const subject& c, const std::function<void()>& first = [] {}) {
  c.address();  // A module cannot be loaded during a capture.
  return instantiate(capture(t.a, [&] {
    first();
    t.launch(c, t.a);
  }));
}

}  // namespace

SUBJECT(updated_between_replays);
SUBJECT(set_before_each_graph);
SUBJECT(captured_as_needed);
SUBJECT(setter_graph);
SUBJECT(default_set_during_capture);
SUBJECT(source_refilled);
SUBJECT(source_shared_and_refilled);

void correct_graphs(bench& t) {
  set(updated_between_replays_subject, 0, t.a);
  cudaGraphExec_t exec = reader_graph(t, updated_between_replays_subject);
  for (int step = 1; step < 4; ++step) {
    set(updated_between_replays_subject, step, t.a);
    replay(exec, t.a);
  }

  cudaGraphExec_t two[2] = {};
  for (int i = 0; i < 2; ++i) {
    set(set_before_each_graph_subject, i, t.a);
    two[i] = reader_graph(t, set_before_each_graph_subject);
  }
  for (int i = 0; i < 2; ++i) {
    set(set_before_each_graph_subject, 1 - i, t.a);
    replay(two[i], t.a);
  }

  for (int step = 0; step < 2; ++step) {
    set(captured_as_needed_subject, step, t.a);
    two[step] = reader_graph(t, captured_as_needed_subject);
    for (int i = 0; i <= step; ++i) replay(two[i], t.a);
  }

  int* source = new_pinned();
  upload(setter_graph_subject, t.pageable, t.a);
  exec = reader_graph(t, setter_graph_subject);
  replay(instantiate(capture(t.a, [&] { upload(setter_graph_subject, source, t.a); })), t.a);
  replay(exec, t.a);

  exec = reader_graph(t, default_set_during_capture_subject,
                      [&] { upload(default_set_during_capture_subject, source, t.b); });
  OK(cudaStreamSynchronize(t.b));
  replay(exec, t.a);
  set(default_set_during_capture_subject, 5, t.a);
  replay(exec, t.a);

  exec = reader_graph(t, source_refilled_subject,
                      [&] { upload(source_refilled_subject, source, t.a); });
  for (int step = 1; step < 4; ++step) {
    source[0] = step;
    replay(exec, t.a);
  }

  for (int i = 0; i < 2; ++i) {
    source[0] = 10 + i;
    two[i] = reader_graph(t, source_shared_and_refilled_subject,
                          [&] { upload(source_shared_and_refilled_subject, source, t.a); });
  }
  for (int i = 0; i < 2; ++i) {
    source[0] = 10 + i;
    replay(two[i], t.a);
  }
}

SUBJECT(skipped_in_one_graph);
SUBJECT(escaped_twice);
SUBJECT(escaped_and_refilled);
SUBJECT(shared_in_a_capture);
SUBJECT(refilled_too_early);

void faulty_graphs(bench& t) {
  int* source = new_pinned();
  upload(skipped_in_one_graph_subject, t.pageable, t.a);
  cudaGraphExec_t exec = reader_graph(t, skipped_in_one_graph_subject);
  replay(exec, t.a);
  replay(reader_graph(t, skipped_in_one_graph_subject,
                      [&] { upload(skipped_in_one_graph_subject, source, t.a); }),
         t.a);
  replay(exec, t.a);
  expect("warning", "stale-value", "skipped_in_one_graph");

  exec = reader_graph(t, escaped_twice_subject, [&] {
    upload(escaped_twice_subject, source, t.b);
    t.launch(escaped_twice_subject, t.a);
    upload(escaped_twice_subject, t.pinned, t.b);
  });
  OK(cudaStreamSynchronize(t.b));
  replay(exec, t.a);
  expect("warning", "stale-value", "escaped_twice");

  exec = reader_graph(t, escaped_and_refilled_subject,
                      [&] { upload(escaped_and_refilled_subject, source, t.b); });
  OK(cudaStreamSynchronize(t.b));
  replay(exec, t.a);
  ++source[0];
  replay(exec, t.a);
  expect("warning", "stale-value", "escaped_and_refilled");

  replay(reader_graph(t, shared_in_a_capture_subject,
                      [&] {
                        upload(shared_in_a_capture_subject, source, t.a);
                        t.launch(shared_in_a_capture_subject, t.a);
                        ++source[0];
                        upload(shared_in_a_capture_subject, source, t.a);
                      }),
         t.a);
  expect("warning", "changed-source", "shared_in_a_capture");

  exec = reader_graph(t, refilled_too_early_subject,
                      [&] { upload(refilled_too_early_subject, source, t.a); });
  for (int step = 0; step < 2; ++step) {
    ++source[0];
    OK(cudaGraphLaunch(exec, t.a));
  }
  OK(cudaStreamSynchronize(t.a));
  expect("warning", "changed-source", "refilled_too_early");
}

SUBJECT(refilled_after_event);
SUBJECT(pageable_refilled);
SUBJECT(filled_by_download);
SUBJECT(filled_by_kernel);
SUBJECT(filled_by_host_function);
SUBJECT(changed_before_wait);

void pinned_sources(bench& t) {
  const auto thrice = [&](const subject& c, int* source, const std::function<void(int*)>& fill) {
    for (int step = 0; step < 3; ++step) {
      fill(source);
      pause_briefly<<<1, 1, 0, t.a>>>();
      upload(c, source, t.a);
      OK(cudaEventRecord(t.event, t.a));
      t.launch(c, t.a);
    }
    OK(cudaStreamSynchronize(t.a));
  };
  thrice(refilled_after_event_subject, new_pinned(), [&](int* source) {
    OK(cudaEventSynchronize(t.event));
    ++source[0];
  });
  thrice(pageable_refilled_subject, t.pageable, [](int* source) { ++source[0]; });
  thrice(filled_by_download_subject, new_pinned(), [&](int* source) {
    produce<<<1, 1, 0, t.a>>>(t.on_device);
    OK(cudaMemcpyAsync(source, t.on_device, subject_bytes, cudaMemcpyDeviceToHost, t.a));
  });
  thrice(filled_by_kernel_subject, new_pinned(),
         [&](int* source) { produce<<<1, 1, 0, t.a>>>(source); });
  thrice(filled_by_host_function_subject, new_pinned(), [&](int* source) {
    OK(cudaLaunchHostFunc(t.a, [](void* values) { ++*static_cast<int*>(values); }, source));
  });

  int* source = new_pinned();
  upload(changed_before_wait_subject, source, t.a);
  ++source[0];
  OK(cudaStreamSynchronize(t.a));
  expect("warning", "changed-source", "changed_before_wait");
}

int main() {
  bench t;
  correct_graphs(t);
  faulty_graphs(t);
  pinned_sources(t);
}
