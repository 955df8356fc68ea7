// A library that names variables in CBANK_ISOLATE: rightly, wrongly, and not at all.
#include <cbank/bank.hpp>

#include <cstring>
#include <mutex>

#include "../shapes.cuh"

CBANK_ISOLATE("named", "filters::*", "library.cu:by_file", "libsample.so:by_binary");
CBANK_ISOLATE("other.cu:elsewhere", "*_once", "*_on_change", "set_apart");

#define ENTRY(name) \
  PER_CALL(name)    \
  void call_##name(int value, int* out) { with_##name(value, out); }

ENTRY(named)
ENTRY(by_file)
ENTRY(by_binary)
namespace filters {
ENTRY(taps)
}
ENTRY(elsewhere)  // expect: warning not-reentrant elsewhere
ENTRY(forgotten)  // expect: warning not-reentrant forgotten

CONSTANT(set_apart)
void set_spacing(int value) { UPLOAD(set_apart, value); }
void measure(int* out) { LAUNCH(set_apart, out); }

CONSTANT(value_on_change)  // expect: error not-reentrant value_on_change
void with_a_last_value(int value, int* out) {
  static int last = -1;
  if (value != last) UPLOAD(value_on_change, value), last = value;
  LAUNCH(value_on_change, out);
}

CONSTANT(bytes_on_change)  // expect: error not-reentrant bytes_on_change
static int last_bytes[8];
STAY static void upload_if_changed(const void* symbol, const int* value, std::size_t bytes) {
  if (std::memcmp(last_bytes, value, bytes) == 0) return;
  std::memcpy(last_bytes, value, bytes);
  cudaMemcpyToSymbol(symbol, value, bytes);
}
void with_a_helper(const int* value, std::size_t bytes, int* out) {
  upload_if_changed(&bytes_on_change, value, bytes);
  LAUNCH(bytes_on_change, out);
}

CONSTANT(asked_on_change)  // expect: error not-reentrant asked_on_change
STAY static bool is_new(int value) {
  static int last = -1;
  const bool differs = value != last;
  last = value;
  return differs;
}
void with_a_test_apart(int value, int* out) {
  if (is_new(value)) UPLOAD(asked_on_change, value);
  LAUNCH(asked_on_change, out);
}

CONSTANT(threads_own_on_change)
void with_a_last_value_for_each_thread(int value, int* out) {
  thread_local int last = -1;
  if (value != last) UPLOAD(threads_own_on_change, value), last = value;
  LAUNCH(threads_own_on_change, out);
}

CONSTANT(unnamed_cache)  // expect: note not-reentrant unnamed_cache
void with_a_shared_cache(int value, int* out) {
  static int last = -1;
  if (value != last) UPLOAD(unnamed_cache, value), last = value;
  LAUNCH(unnamed_cache, out);
}

CONSTANT(flag_once)
int first_value;
void behind_a_flag(int value, int* out) {
  static bool done = false;
  if (!done) UPLOAD(flag_once, value), first_value = value, done = true;
  LAUNCH(flag_once, out);
}

CONSTANT(device_once)
void for_each_device(int device, int value, int* out) {
  static unsigned done = 0;
  if ((done >> device & 1) == 0) UPLOAD(device_once, value), done |= 1U << device;
  LAUNCH(device_once, out);
}

CONSTANT(table_once)
void when_the_device_changes(int device, int* out) {
  static const int table = 7;
  static int last_device = -1;
  if (device != last_device) UPLOAD(table_once, table), last_device = device;
  LAUNCH(table_once, out);
}

CONSTANT(call_once)
void with_call_once(int value, int* out) {
  static std::once_flag done;
  std::call_once(done, [&] { UPLOAD(call_once, value); });
  LAUNCH(call_once, out);
}
