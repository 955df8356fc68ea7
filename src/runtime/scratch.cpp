#include "runtime/scratch.hpp"

#include <pthread.h>

namespace cbank::runtime {
namespace {

using pool = std::pmr::unsynchronized_pool_resource;

// A thread_local with a destructor would be gone before the static destructors that may still
// call cbank::set. A pthread key is cleaned up after every other thread_local, and not at exit.
pool& thread_pool() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    if (pthread_key_create(&created, [](void* own) { delete static_cast<pool*>(own); }) != 0) {
      throw std::bad_alloc();
    }
    return created;
  }();
  auto* own = static_cast<pool*>(pthread_getspecific(key));
  if (own == nullptr) {
    own = new pool({.max_blocks_per_chunk = 1, .largest_required_pool_block = 1U << 20U},
                   std::pmr::new_delete_resource());
    pthread_setspecific(key, own);
  }
  return *own;
}

}  // namespace

scratch::scratch() : arena_(stack_.data(), stack_.size(), &thread_pool()) {}

}  // namespace cbank::runtime
