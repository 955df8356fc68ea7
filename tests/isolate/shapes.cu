// Ways to upload and launch. Each variable's name begins with what `cbank isolate` must make of it:
// `own` if it is per-call, and else `shared`, or `cached` where static state can skip its upload.

#include <cstring>
#include <future>
#include <mutex>
#include <thread>

#define STAY __attribute__((noinline))
#define CONSTANT(name)                                          \
  static __constant__ int name;                                 \
  static __global__ void read_##name(int* out) { *out = name; } \
  STAY static void launch_##name(int* out) { read_##name<<<1, 1>>>(out); }
#define COUNTER(name)                                             \
  static __device__ int name[2];                                  \
  static __global__ void add_##name() { atomicAdd(&name[1], 1); } \
  STAY static void launch_##name() { add_##name<<<1, 1>>>(); }
#define UPLOAD(name, value) cudaMemcpyToSymbol(name, &(value), sizeof(int))

template <int Depth, class Work>
STAY static void deep(Work work) {
  if constexpr (Depth == 0)
    work();
  else
    deep<Depth - 1>(work);
  asm volatile("" ::: "memory");
}

CONSTANT(own_deep)
void far_apart(int value, int* out) {
  deep<9>([=] { UPLOAD(own_deep, value); });
  deep<9>([=] { launch_own_deep(out); });
}

CONSTANT(own_table)
STAY static void launch_twice(int* out) { launch_own_table(out), launch_own_table(out + 1); }
static void (*const launchers[])(int*) = {launch_own_table, launch_twice};
void through_a_table(int value, unsigned which, int* out) {
  UPLOAD(own_table, value);
  launchers[which % 2](out);
}

CONSTANT(own_virtual)
struct stage {
  virtual ~stage();
  virtual void prepare() {}
  virtual void run(int* out) = 0;
};
struct reading_stage : stage {
  void run(int* out) override;
};
stage::~stage() = default;
void reading_stage::run(int* out) { launch_own_virtual(out); }
void through_an_object(int value, stage& next, int* out) {
  UPLOAD(own_virtual, value);
  next.run(out);
}

CONSTANT(own_task)
void on_a_thread_of_the_library(int value, int* out) {
  std::thread([=] {
    UPLOAD(own_task, value);
    launch_own_task(out);
  }).join();
}

CONSTANT(own_address)
void through_its_address(int value, int* out) {
  void* address = nullptr;
  cudaGetSymbolAddress(&address, own_address);
  cudaMemcpyAsync(address, &value, sizeof value, cudaMemcpyHostToDevice);
  launch_own_address(out);
}

CONSTANT(own_kept)
static void* kept = nullptr;
void look_up() { cudaGetSymbolAddress(&kept, own_kept); }
void through_a_kept_address(int value, int* out) {
  cudaMemcpy(kept, &value, sizeof value, cudaMemcpyHostToDevice);
  launch_own_kept(out);
}

CONSTANT(own_literals)
STAY static void in_mode(int mode, int* out) {
  UPLOAD(own_literals, mode);
  launch_own_literals(out);
}
void forward(int* out) { in_mode(1, out); }
void backward(int* out) { in_mode(2, out); }

CONSTANT(shared_literal)
void always_the_same(int* out) {
  const int mode = 1;
  UPLOAD(shared_literal, mode);
  launch_shared_literal(out);
}

static __constant__ int own_first;
static __constant__ int own_second;
static __global__ void read_both(int* out) { *out = own_first + own_second; }
STAY static bool upload_both(int first, int second) {
  if (UPLOAD(own_first, first) != cudaSuccess) return false;
  return UPLOAD(own_second, second) == cudaSuccess;
}
bool with_checks(int first, int second, int* out) {
  if (!upload_both(first, second)) return false;
  read_both<<<1, 1>>>(out);
  return cudaGetLastError() == cudaSuccess;
}

CONSTANT(own_branches)
void in_either_branch(const int* given, int* out) {
  if (given != nullptr) {
    UPLOAD(own_branches, *given);
  } else {
    cudaMemcpyToSymbol(own_branches, out, sizeof(int), 0, cudaMemcpyDeviceToDevice);
  }
  launch_own_branches(out);
  cudaDeviceSynchronize();
}

CONSTANT(shared_setter)
void lone_setter(int value) { UPLOAD(shared_setter, value); }
void lone_launcher(int* out) { launch_shared_setter(out); }

CONSTANT(shared_optional)
void with_an_optional_value(const int* value, int* out) {
  if (value != nullptr) UPLOAD(shared_optional, *value);
  launch_shared_optional(out);
}

CONSTANT(cached_change)
void on_change(int value, int* out) {
  static int last = -1;
  if (value != last) UPLOAD(cached_change, value);
  last = value;
  launch_cached_change(out);
}

CONSTANT(cached_helper)
static int last_bytes[8];
STAY static void upload_if_changed(const void* symbol, const int* value, std::size_t bytes) {
  if (std::memcmp(last_bytes, value, bytes) == 0) return;
  std::memcpy(last_bytes, value, bytes);
  cudaMemcpyToSymbol(symbol, value, bytes);
}
void on_change_in_a_helper(const int* value, std::size_t bytes, int* out) {
  upload_if_changed(&cached_helper, value, bytes);
  launch_cached_helper(out);
}

CONSTANT(cached_devices)
void on_change_for_each_device(int device, int value, int* out) {
  static int last[4] = {-1, -1, -1, -1};
  if (last[device] != value) UPLOAD(cached_devices, value);
  last[device] = value;
  launch_cached_devices(out);
}

// A table that lacks its `const` is no cache.
CONSTANT(shared_listed)
struct filter {
  char name[8];
  int taps;
} filters[] = {{"box", 1}, {"tent", 2}, {"cubic", 4}};
STAY bool choose_filter(const char* name, int which) {
  if (std::strcmp(name, filters[which].name) != 0 || filters[which].taps == 0) return false;
  return UPLOAD(shared_listed, filters[which].taps) == cudaSuccess;
}
// Nor is what a binding to Python tests.
#if !defined(PROGRAM)
extern "C" const char* PyUnicode_AsUTF8(void* text);  // NOLINT(readability-identifier-naming)
void* type_of_filters;
bool choose_from_python(void* type, void* name, int which) {
  return type == type_of_filters && choose_filter(PyUnicode_AsUTF8(name), which);
}
#endif
void apply_filter(int* out) { launch_shared_listed(out); }

CONSTANT(shared_once)
void once(int value, int* out) {
  static std::once_flag flag;
  std::call_once(flag, [&] { UPLOAD(shared_once, value); });
  launch_shared_once(out);
}

// Another thread has its turn between the upload and the launch.
CONSTANT(shared_joined)
void past_a_join(int value, std::thread& other, int* out) {
  UPLOAD(shared_joined, value);
  other.join();
  launch_shared_joined(out);
}

CONSTANT(shared_future)
void past_a_future(int value, std::future<void>& other, int* out) {
  UPLOAD(shared_future, value);
  other.get();
  launch_shared_future(out);
}

CONSTANT(shared_spin)
void past_a_spin(int value, const volatile int* is_done, int* out) {
  UPLOAD(shared_spin, value);
  while (*is_done == 0) {
  }
  launch_shared_spin(out);
}

COUNTER(own_counter)
int count() {
  const int zeros[2] = {};
  int result[2] = {};
  cudaMemcpyToSymbol(own_counter, zeros, sizeof zeros);
  launch_own_counter();
  cudaMemcpyFromSymbol(result, own_counter, sizeof result);
  return result[1];
}

// The launch is inlined, so pointers to its arguments lie in the frame beside the address.
static __device__ int own_cleared;
static __global__ void count_multiples(int step, int* out, unsigned room) {
  if (threadIdx.x % step == 0) out[atomicAdd(&own_cleared, 1) % room] = step;
}
int count_through_its_address(int step, int* out) {
  void* address = nullptr;
  int result = 0;
  cudaGetSymbolAddress(&address, own_cleared);
  cudaMemsetAsync(address, 0, sizeof result);
  count_multiples<<<1, 64>>>(step, out, 64);
  cudaMemcpy(&result, address, sizeof result, cudaMemcpyDeviceToHost);
  return result;
}

COUNTER(shared_slots)
void count_in_a_slot(int slot) {
  const int zero = 0;
  cudaMemcpyToSymbol(shared_slots, &zero, sizeof zero, slot * sizeof zero);
  launch_shared_slots();
}

COUNTER(shared_flag)
void run_until_stopped() {
  const int zeros[2] = {};
  cudaMemcpyToSymbol(shared_flag, zeros, sizeof zeros);
  launch_shared_flag();
}
void stop(const int* ones) { cudaMemcpyToSymbol(shared_flag, ones, sizeof shared_flag); }

COUNTER(shared_lent)
void* count_and_lend() {
  void* address = nullptr;
  cudaGetSymbolAddress(&address, shared_lent);
  cudaMemset(address, 0, sizeof shared_lent);
  launch_shared_lent();
  return address;
}

#if defined(PROGRAM)
int main(int count, char** words) {
  int* const out = reinterpret_cast<int*>(words);
  far_apart(count, out);
  on_change(count, out);
}
#endif
