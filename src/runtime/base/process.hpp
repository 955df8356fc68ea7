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

}  // namespace cbank::runtime
