#pragma once

// Keeps uploads to shared constants apart from the coming and going of banks, so that an upload
// reaches every load that exists and a new load misses none. Calls pass the gate side by side
// (`std::shared_lock`), and a bank that comes or goes closes it (`std::scoped_lock`).
//
// dlclose closes it with the loader's lock held, so nothing may start CUDA or load a module inside.

#include <pthread.h>

#include "runtime/base/immortal.hpp"

namespace cbank::runtime::banks {

class gate {
 public:
  static gate& instance() { return immortal<gate>(); }

  void lock() noexcept { pthread_rwlock_wrlock(&lock_); }
  void unlock() noexcept { pthread_rwlock_unlock(&lock_); }
  void lock_shared() noexcept { pthread_rwlock_rdlock(&lock_); }
  void unlock_shared() noexcept { unlock(); }

 private:
  /// Under std::shared_mutex, threads that upload without a break would starve a new bank.
  pthread_rwlock_t lock_ = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
};

}  // namespace cbank::runtime::banks
