#include "runtime/base/scratch.hpp"

#include <pthread.h>

#include <atomic>

#include "runtime/base/immortal.hpp"

namespace cbank::runtime {
namespace {

using thread_arena = std::pmr::unsynchronized_pool_resource;

// A thread_local with a destructor would be gone before the static destructors that may still
// call cbank::set. A pthread key is cleaned up after every other thread_local, and not at exit.
struct arena_key {
  arena_key() {
    if (pthread_key_create(&key, [](void* arena) { delete static_cast<thread_arena*>(arena); }) !=
        0)
      throw std::bad_alloc();
    is_made = true;
  }

  static inline std::atomic<bool> is_made{false};
  pthread_key_t key{};
};

thread_arena& arena_of_thread() {
  const pthread_key_t key = immortal<arena_key>().key;
  auto* arena = static_cast<thread_arena*>(pthread_getspecific(key));
  if (arena == nullptr) {
    arena = new thread_arena({.max_blocks_per_chunk = 1, .largest_required_pool_block = 1U << 20U},
                             std::pmr::new_delete_resource());
    pthread_setspecific(key, arena);
  }
  return *arena;
}

/// Finds the thread's pool only when the stack has run out, which is rare.
class overflow final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    return arena_of_thread().allocate(bytes, alignment);
  }
  void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override {
    arena_of_thread().deallocate(memory, bytes, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

void scratch::forget_threads() {
  if (arena_key::is_made) pthread_key_delete(immortal<arena_key>().key);
}

scratch::scratch() : arena_(stack_.data(), stack_.size(), &immortal<overflow>()) {}

}  // namespace cbank::runtime
