// A Python extension that keeps the interpreter's lock, unless RELEASES is defined. It declares
// what it needs of Python, so that it builds without the headers.
#include <thread>

#include "../shapes.cuh"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
long PyLong_AsLong(void* number);
void* PyModule_Create2(void* definition, int version);
void* PyEval_SaveThread();
void PyEval_RestoreThread(void* state);
void* PyInit_sample();
}
// NOLINTEND(readability-identifier-naming)

static int number_in(void* object) { return static_cast<int>(PyLong_AsLong(object)); }

PER_CALL(held)  // expect: note not-reentrant held
static void* directly(void* self, void* value) {
#if defined(RELEASES)
  void* const state = PyEval_SaveThread();
  with_held(*static_cast<int*>(value), nullptr);
  PyEval_RestoreThread(state);
#else
  with_held(number_in(value), nullptr);
#endif
  return self;
}

// Nothing hides this function, but ctypes has no use for its name.
PER_CALL(in_cxx)  // expect: note not-reentrant in_cxx
STAY void visible(int value) { with_in_cxx(value, nullptr); }
static void* through_cxx(void* self, void* value) { return visible(number_in(value)), self; }

PER_CALL(in_c)  // expect: warning not-reentrant in_c
STAY void also_visible(int value) { with_in_c(value, nullptr); }
extern "C" void for_ctypes(int value) { also_visible(value + 1); }
static void* beside_c(void* self, void* value) { return also_visible(number_in(value)), self; }

PER_CALL(detached)  // expect: warning not-reentrant detached
static void* in_the_background(void* self, void* value) {
  std::thread(with_detached, number_in(value), nullptr).detach();
  return self;
}

PER_CALL(paired)  // expect: warning not-reentrant paired
static void* on_two_threads(void* self, void* value) {
  const int given = number_in(value);
  std::thread first(with_paired, given, nullptr), second(with_paired, -given, nullptr);
  first.join();
  second.join();
  return self;
}

PER_CALL(joined)  // expect: note not-reentrant joined
static void* on_one_thread(void* self, void* value) {
  std::thread(with_joined, number_in(value), nullptr).join();
  return self;
}

static void* (*methods[])(void*, void*) = {directly,          through_cxx,    beside_c,
                                           in_the_background, on_two_threads, on_one_thread};
void* PyInit_sample() { return PyModule_Create2(methods, 3); }
