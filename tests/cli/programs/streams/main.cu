// A program of one thread that uploads and launches on streams. Only some of the calls can meet.
#include "../shapes.cuh"

#define QUEUE(name, value, stream)                                                           \
  cudaMemcpyToSymbolAsync(name, &(value), sizeof(int), 0, cudaMemcpyHostToDevice, (stream)); \
  read_##name<<<1, 1, 0, (stream)>>>(out)
#define QUEUED(name)                                                     \
  CONSTANT(name)                                                         \
  STAY static void on_##name(cudaStream_t stream, int value, int* out) { \
    QUEUE(name, value, stream);                                          \
  }
#define TWO_STREAMS         \
  cudaStream_t left, right; \
  cudaStreamCreate(&left);  \
  cudaStreamCreate(&right)

QUEUED(pair)  // expect: warning not-reentrant pair
STAY void two_streams(int value, int* out) {
  TWO_STREAMS;
  on_pair(left, value, out);
  on_pair(right, value + 1, out + 1);
  cudaDeviceSynchronize();
}

QUEUED(looped)  // expect: warning not-reentrant looped
STAY void an_array_of_streams(int count, int* out) {
  cudaStream_t streams[32];
  for (int i = 0; i < count; ++i) cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking);
  for (int i = 0; i < count; ++i) on_looped(streams[i], out[i], out + i);
  cudaDeviceSynchronize();
}

CONSTANT(in_place)  // expect: warning not-reentrant in_place
cudaStream_t fast_stream, slow_stream;
STAY void static_streams(const int* values, int* out) {
  QUEUE(in_place, values[0], fast_stream);
  QUEUE(in_place, values[1], slow_stream);
}

QUEUED(same)
STAY void one_stream(int count, int* out) {
  TWO_STREAMS;
  const cudaStream_t also_left = left;
  for (int i = 0; i < count; ++i) on_same(left, out[i], out), on_same(also_left, -i, out);
  cudaMemsetAsync(out + 1, 0, sizeof(int), right);
}

QUEUED(chosen)
STAY void one_of_an_array(int count, int which, int* out) {
  cudaStream_t streams[32];
  for (int i = 0; i < count; ++i) cudaStreamCreate(&streams[i]);
  for (int i = 0; i < count; ++i) on_chosen(streams[which], out[i], out);
}

QUEUED(waited)
STAY void with_a_wait(int value, int* out) {
  TWO_STREAMS;
  on_waited(left, value, out);
  cudaStreamSynchronize(left);
  on_waited(right, value + 1, out);
}

QUEUED(ordered)
STAY void with_an_event(int value, cudaEvent_t done, int* out) {
  TWO_STREAMS;
  on_ordered(left, value, out);
  cudaEventRecord(done, left);
  cudaStreamWaitEvent(right, done);
  on_ordered(right, value + 1, out);
}

QUEUED(finished)
STAY static void to_the_end(cudaStream_t stream, int value, int* out) {
  on_finished(stream, value, out);
  cudaStreamSynchronize(stream);
}
STAY void with_a_wait_inside(int value, int* out) {
  TWO_STREAMS;
  to_the_end(left, value, out);
  to_the_end(right, value + 1, out);
}

QUEUED(per_device)
STAY void a_stream_for_each_device(int count, int* out) {
  cudaStream_t streams[32];
  for (int i = 0; i < count; ++i) cudaSetDevice(i), cudaStreamCreate(&streams[i]);
  for (int i = 0; i < count; ++i) cudaSetDevice(i), on_per_device(streams[i], out[i], out);
}

// The default stream waits for both.
CONSTANT(blocking)
STAY static void after_a_blocking_upload(cudaStream_t stream, int value, int* out) {
  UPLOAD(blocking, value);
  read_blocking<<<1, 1, 0, stream>>>(out);
}
STAY void through_the_default_stream(int value, int* out) {
  TWO_STREAMS;
  after_a_blocking_upload(left, value, out);
  after_a_blocking_upload(right, value + 1, out);
}

QUEUED(either)
STAY void one_or_the_other(int value, int* out) {
  TWO_STREAMS;
  if (value > 3) {
    on_either(left, value, out);
  } else {
    on_either(right, -value, out + 1);
  }
}

int main(int count, char** words) {
  int* const out = reinterpret_cast<int*>(words);
  two_streams(count, out);
  an_array_of_streams(count, out);
  cudaStreamCreate(&fast_stream);
  cudaStreamCreate(&slow_stream);
  static_streams(out, out);
  one_stream(count, out);
  one_of_an_array(count, *out, out);
  with_a_wait(count, out);
  with_an_event(count, nullptr, out);
  with_a_wait_inside(count, out);
  a_stream_for_each_device(count, out);
  through_the_default_stream(count, out);
  one_or_the_other(count, out);
}
