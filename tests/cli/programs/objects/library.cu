// A library in which one call uploads and another launches.
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "../shapes.cuh"

#define OPERATOR(name)       \
  struct name {              \
    name();                  \
    explicit name(int size); \
    void apply() const;      \
    int size_ = 0;           \
    int* out_ = nullptr;     \
  }

CONSTANT(constructed)  // expect: warning not-reentrant constructed
CONSTANT(second)
OPERATOR(grid);
STAY void upload_shape(int size, int twice) { UPLOAD(constructed, size), UPLOAD(second, twice); }
grid::grid(int size) { upload_shape(size, 2 * size); }
void grid::apply() const { LAUNCH(constructed, out_), LAUNCH(second, out_); }

CONSTANT(from_member)  // expect: warning not-reentrant from_member
OPERATOR(lens);
lens::lens(int size) : size_(size) { UPLOAD(from_member, size_); }
void lens::apply() const { LAUNCH(from_member, nullptr); }

CONSTANT(looked_up)  // expect: warning not-reentrant looked_up
struct named_filter {
  const char* name;
  const int* taps;
};
static const int box = 1, tent = 2;
named_filter known_filters[16] = {{"box", &box}, {"tent", &tent}};
STAY static void upload_filter(const char* name) {
  for (const named_filter& next : known_filters) {
    if (std::strcmp(name, next.name) == 0) UPLOAD(looked_up, *next.taps);
  }
}
struct wavelet {
  explicit wavelet(const char* name);
  void apply(int* out) const;
};
wavelet::wavelet(const char* name) { upload_filter(name); }
void wavelet::apply(int* out) const { LAUNCH(looked_up, out); }

// A lock does not keep the older object's value.
static std::mutex turn;
CONSTANT(locked)  // expect: warning not-reentrant locked
OPERATOR(guarded);
guarded::guarded(int size) {
  const std::lock_guard<std::mutex> held(turn);
  UPLOAD(locked, size);
}
void guarded::apply() const { LAUNCH(locked, out_); }

struct plan {
  int size;
  int* out;
};

CONSTANT(returned)  // expect: warning not-reentrant returned
extern "C" plan* plan_create(int size) {
  auto* const made = static_cast<plan*>(std::calloc(1, sizeof(plan)));
  if (made == nullptr) return nullptr;
  made->size = size;
  UPLOAD(returned, size);
  return made;
}
extern "C" void plan_run(const plan* given) { LAUNCH(returned, given->out); }

CONSTANT(handed_out)  // expect: warning not-reentrant handed_out
extern "C" int solver_create(plan** made, int size) {
  *made = new plan{size, nullptr};
  return UPLOAD(handed_out, size);
}
extern "C" void solver_run(const plan* given) { LAUNCH(handed_out, given->out); }

CONSTANT(set_apart)  // expect: note not-reentrant set_apart
extern "C" void set_spacing(int spacing) { UPLOAD(set_apart, spacing); }
extern "C" void measure(int* out) { LAUNCH(set_apart, out); }

// The memory is no object of the caller's.
CONSTANT(with_scratch)  // expect: note not-reentrant with_scratch
extern "C" void set_through_scratch(int value) {
  int* const scratch = new int(value);
  UPLOAD(with_scratch, *scratch);
  delete scratch;
}
extern "C" void use_scratch(const plan* given) { LAUNCH(with_scratch, given->out); }

CONSTANT(library_wide)  // expect: note not-reentrant library_wide
static plan* the_plan;
extern "C" void library_start(int size) {
  the_plan = new plan{size, nullptr};
  UPLOAD(library_wide, size);
}
extern "C" void library_run(const plan* given) {
  LAUNCH(library_wide, given->out + the_plan->size);
}

// The object stands for the library's being in use, and no launch is made for it.
CONSTANT(of_session)  // expect: note not-reentrant of_session
OPERATOR(session);
session::session(int size) { UPLOAD(of_session, size); }
void run_job(const plan& given) { LAUNCH(of_session, given.out); }

CONSTANT(same_for_all)
OPERATOR(coder);
coder::coder(int size) : size_(size) {
  static const int table = 7;
  UPLOAD(same_for_all, table);
}
void coder::apply() const { LAUNCH(same_for_all, out_); }

// That the member is the same for all objects is not seen.
CONSTANT(fixed_member)  // expect: note not-reentrant fixed_member
OPERATOR(window);
window::window() : size_(7) { UPLOAD(fixed_member, size_); }
void window::apply() const { LAUNCH(fixed_member, out_); }

CONSTANT(first_only)
OPERATOR(shared_table);
shared_table::shared_table(int size) {
  static std::once_flag done;
  std::call_once(done, [&] { UPLOAD(first_only, size); });
}
void shared_table::apply() const { LAUNCH(first_only, out_); }

CONSTANT(of_singleton)
OPERATOR(engine);
STAY engine::engine(int size) { UPLOAD(of_singleton, size); }
void engine::apply() const { LAUNCH(of_singleton, out_); }
engine& the_engine(int size) {
  static engine only(size);
  return only;
}

// Each method puts its own object's value back first.
CONSTANT(restored)  // expect: note not-reentrant restored
OPERATOR(careful);
careful::careful(int size) : size_(size) { UPLOAD(restored, size); }
STAY void launch_for(const careful& given) { LAUNCH(restored, given.out_); }
void careful::apply() const {
  const std::lock_guard<std::mutex> held(turn);
  UPLOAD(restored, size_);
  launch_for(*this);
}

CONSTANT(switched)  // expect: note not-reentrant switched
OPERATOR(switching);
static const switching* current;
switching::switching(int size) : size_(size) { UPLOAD(switched, size), current = this; }
void switching::apply() const {
  if (current != this) UPLOAD(switched, size_);
  current = this;
  LAUNCH(switched, out_);
}

static __constant__ int slots[8];  // expect: note not-reentrant slots
static __global__ void read_slot(int slot, int* out) { *out = slots[slot]; }
struct slotted {
  slotted(int slot, int size);
  void apply(int* out) const;
  int slot_;
};
slotted::slotted(int slot, int size) : slot_(slot) {
  cudaMemcpyToSymbol(slots, &size, sizeof size, slot * sizeof size);
}
void slotted::apply(int* out) const { read_slot<<<1, 1>>>(slot_, out); }

static __constant__ int lanes[8];  // expect: note not-reentrant lanes
static __global__ void read_lane(int lane, int* out) { *out = lanes[lane]; }
void in_a_lane(int lane, int size, int* out) {
  cudaMemcpyToSymbol(lanes, &size, sizeof size, lane * sizeof size);
  read_lane<<<1, 1>>>(lane, out);
}
