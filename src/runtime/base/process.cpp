#include "runtime/base/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "runtime/base/failure.hpp"

// What pthread_cleanup_push expands to in C. glibc exports them, but hides them from C++.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void __pthread_register_cancel(__pthread_unwind_buf_t*);
extern "C" void __pthread_unregister_cancel(__pthread_unwind_buf_t*);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace cbank::runtime {
namespace {

std::atomic<bool> started{false};
std::atomic<bool> exiting{false};

// No interface says whether main has begun. glibc opens a thread's chain of cleanup handlers just
// before it calls main or a thread's start routine, and a new handler's first word links to it.
bool main_has_begun() {
  __pthread_unwind_buf_t probe{};
  __pthread_register_cancel(&probe);
  const bool begun = probe.__pad[0] != nullptr;
  __pthread_unregister_cancel(&probe);
  return begun;
}

struct exit_marker {
  ~exit_marker() { exiting = true; }
};

// exit() destroys the calling thread's thread_locals before any static object.
__attribute__((constructor)) void mark_main_thread() {
  if (gettid() == getpid()) {
    thread_local const exit_marker marker;
  }
}

}  // namespace

void require_inside_main() {
  if (is_exiting()) {
    fail(errc::outside_main, "the program is exiting, and CUDA cannot be used after main");
  }
  if (started.load(std::memory_order_relaxed)) return;
  if (!main_has_begun()) {
    fail(errc::outside_main,
         "CUDA cannot be used before main. Give the constant an initialiser, or call from main");
  }
  started.store(true, std::memory_order_relaxed);
}

bool is_exiting() noexcept { return exiting.load(std::memory_order_relaxed); }

void watch_for_exit() {
  if (std::atexit([] { exiting = true; }) != 0) throw std::bad_alloc();
}

}  // namespace cbank::runtime
