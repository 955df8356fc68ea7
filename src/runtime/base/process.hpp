#pragma once

// What the runtime has to know about the process's exit, and about fork.

#include <mutex>
#include <shared_mutex>

namespace cbank::runtime {

bool is_exiting() noexcept;

/// Call once CUDA is loaded, so that cbank sees the exit before CUDA shuts down, on any thread.
void note_cuda_started();

/// Whether this process was forked after CUDA had started. CUDA is then unusable, and the locks on
/// device state may belong to threads that no longer exist.
bool inherited_cuda() noexcept;

/// Whether clean-up must leave CUDA alone: it may have shut down, or belong to the parent process.
inline bool cuda_may_be_gone() noexcept { return is_exiting() || inherited_cuda(); }

/// The locks that host values, destructors and exit need, in the order in which they are taken.
/// fork takes them all, so that a child finds them free and their data whole.
struct process_locks {
  std::mutex host_values;
  std::shared_mutex catalogue;
  std::mutex blocks;
  std::mutex batches;
};

process_locks& locks();

/// Whether an environment variable has exactly this value.
bool is_set(const char* variable, const char* value) noexcept;

/// Makes `is_exiting` true before any static destructor runs. It keeps the runtime's binary loaded.
void watch_for_exit();

/// For a runtime inside a library that dlclose may unload.
void allow_unloading() noexcept;
bool can_be_unloaded() noexcept;
/// Call before making something that calls the runtime when it ends, such as a graph's user object.
void stay_loaded();

}  // namespace cbank::runtime
