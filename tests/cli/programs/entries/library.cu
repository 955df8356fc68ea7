// A library's entry points. Each has its own constant, and only some can meet another call's value.
#include <mutex>

#define READ(name) \
  static __global__ void read_##name(float* x) { *x *= name; }
#define UPLOAD(name, source) cudaMemcpyToSymbol(name, &(source), sizeof(source))
#define LAUNCH(name) read_##name<<<1, 1>>>(x)
#define HELPER __attribute__((noinline)) static

static __constant__ float direct;  // expect: warning not-reentrant direct
READ(direct)
void with_argument(float gain, float* x) {
  UPLOAD(direct, gain);
  LAUNCH(direct);
}

static __constant__ float pointed;  // expect: warning not-reentrant pointed
READ(pointed)
void on_stream(const float* gain, float* x, cudaStream_t stream) {
  cudaMemcpyToSymbolAsync(pointed, gain, sizeof *gain, 0, cudaMemcpyHostToDevice, stream);
  read_pointed<<<1, 1, 0, stream>>>(x);
}

static __constant__ float in_helpers;  // expect: warning not-reentrant in_helpers
READ(in_helpers)
HELPER void upload_helper(float gain) { UPLOAD(in_helpers, gain); }
HELPER void launch_helper(float* x) { LAUNCH(in_helpers); }
void through_helpers(float gain, float* x) {
  upload_helper(gain * gain);
  launch_helper(x);
}

static __constant__ float staged;  // expect: warning not-reentrant staged
READ(staged)
void through_a_static(float gain, float* x) {
  static float staging;
  staging = gain;
  UPLOAD(staged, staging);
  LAUNCH(staged);
}

static std::mutex turn;

static __constant__ float locked;  // expect: note not-reentrant locked
READ(locked)
void under_a_lock(float gain, float* x) {
  const std::lock_guard<std::mutex> held(turn);
  UPLOAD(locked, gain);
  LAUNCH(locked);
}

struct scoped_turn {
  explicit scoped_turn(bool is_needed);
  std::unique_lock<std::mutex> held;
};
__attribute__((noinline)) scoped_turn::scoped_turn(bool is_needed) {
  if (is_needed) held = std::unique_lock<std::mutex>(turn);
  asm volatile("" ::: "memory");
  if (!is_needed) held = {};
}

static __constant__ float guarded;  // expect: note not-reentrant guarded
READ(guarded)
void under_a_guard_of_its_own(float gain, float* x) {
  const scoped_turn held(true);
  UPLOAD(guarded, gain);
  LAUNCH(guarded);
}

static __constant__ float after_lock;  // expect: warning not-reentrant after_lock
READ(after_lock)
HELPER void count_a_call() {
  static volatile int calls;
  const std::lock_guard<std::mutex> held(turn);
  calls = calls + 1;
}
void between_two_locks(float gain, float* x) {
  count_a_call();
  UPLOAD(after_lock, gain);
  LAUNCH(after_lock);
  count_a_call();
}

static __constant__ float half_locked;  // expect: warning not-reentrant half_locked
READ(half_locked)
void near_a_lock(float gain, float* x) {
  {
    const std::lock_guard<std::mutex> held(turn);
    UPLOAD(half_locked, gain);
  }
  LAUNCH(half_locked);
}

static __constant__ float from_table;
READ(from_table)
void with_a_fixed_table(float* x) {
  static const float table[] = {3};
  UPLOAD(from_table, table);
  LAUNCH(from_table);
}

static __constant__ float from_literal;
READ(from_literal)
void with_a_literal(float* x) {
  const float gain = 3;
  UPLOAD(from_literal, gain);
  LAUNCH(from_literal);
}

static __constant__ float flagged;
READ(flagged)
void behind_a_flag(float gain, float* x) {
  static bool done = false;
  if (!done) UPLOAD(flagged, gain);
  done = true;
  LAUNCH(flagged);
}

static __constant__ float first_use;
READ(first_use)
void at_first_use(float gain, float* x) {
  static const cudaError_t status = UPLOAD(first_use, gain);
  if (status == cudaSuccess) LAUNCH(first_use);
}

static __constant__ float called_once;
READ(called_once)
void with_call_once(float gain, float* x) {
  static std::once_flag done;
  std::call_once(done, [&] { UPLOAD(called_once, gain); });
  LAUNCH(called_once);
}

static __constant__ float addressed = 1;
READ(addressed)
void* giving_the_address(float* x) {
  void* address = nullptr;
  cudaGetSymbolAddress(&address, addressed);
  LAUNCH(addressed);
  return address;
}

static __constant__ float configured;
READ(configured)
void configure(float gain, float* x) {
  LAUNCH(configured);
  UPLOAD(configured, gain);
  LAUNCH(addressed);
}

// Another library defines its constructor.
struct grid {
  __attribute__((weak)) explicit grid(const float* scene);
  long side;
  float origin;
};

static __constant__ float from_member;  // expect: warning not-reentrant from_member
READ(from_member)
void with_a_local_object(const float* scene, float* x) {
  const grid cells(scene);
  const float origin = cells.origin;
  UPLOAD(from_member, origin);
  LAUNCH(from_member);
}

static __constant__ float beside_object;
READ(beside_object)
void with_a_fixed_value_beside_an_object(const float* scene, float* x) {
  const grid cells(scene);
  const float fixed = 1.5F;
  UPLOAD(beside_object, fixed);
  LAUNCH(beside_object);
}
