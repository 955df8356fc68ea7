#include "runtime/base/process.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

#include "runtime/base/immortal.hpp"
#include "runtime/base/libraries.hpp"

namespace cbank::runtime {
namespace {

std::atomic<bool> exiting{false};
std::atomic<bool> unloadable{false};
std::atomic<bool> cuda_started{false};
std::atomic<bool> cuda_inherited{false};

struct exit_marker {
  ~exit_marker() { exiting = true; }
};

void before_fork() {
  locks().host_values.lock();
  locks().catalogue.lock();
  locks().blocks.lock();
  locks().batches.lock();
}

void after_fork_in_parent() {
  locks().batches.unlock();
  locks().blocks.unlock();
  locks().catalogue.unlock();
  locks().host_values.unlock();
}

void after_fork_in_child() {
  // Not unlocked: the child's thread has another id than the one that owns them.
  std::construct_at(&locks());
  cuda_inherited = cuda_started.load();
}

__attribute__((constructor)) void watch_process() {
  locks();
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

}  // namespace

void watch_for_exit() {
  // exit() destroys the calling thread's thread_locals before any static object.
  if (::syscall(SYS_gettid) == getpid()) {  // glibc 2.28 has no gettid.
    thread_local const exit_marker marker;
  }
}

void allow_unloading() noexcept { unloadable = true; }

bool can_be_unloaded() noexcept { return unloadable; }

void stay_loaded() {
  if (!unloadable.exchange(false)) return;
  for (const std::string& path : libraries_holding({&unloadable})) {
    dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

bool is_exiting() noexcept { return exiting.load(std::memory_order_relaxed); }

void note_cuda_started() {
  cuda_started = true;
  if (std::atexit([] { exiting = true; }) != 0) throw std::bad_alloc();
}

bool inherited_cuda() noexcept { return cuda_inherited.load(std::memory_order_relaxed); }

process_locks& locks() { return immortal<process_locks>(); }

bool is_set(const char* variable, const char* value) noexcept {
  const char* const found = std::getenv(variable);
  return found != nullptr && std::strcmp(found, value) == 0;
}

}  // namespace cbank::runtime
