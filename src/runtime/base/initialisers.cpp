#include "runtime/base/initialisers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <mutex>
#include <vector>

#include "runtime/base/immortal.hpp"
#include "runtime/base/libraries.hpp"

namespace cbank::runtime {
namespace {

using initialiser = void (*)(int count, char** arguments, char** environment);

struct replaced_entry {
  initialiser original;
  void (*then)();
};

/// A stack, because a constructor may load another library, whose constructors then all run first.
struct pending_entries {
  /// The loader's lock would do, but the thread sanitizer cannot see that one.
  std::mutex mutex;
  std::vector<replaced_entry> stack;
};

void run_last(int count, char** arguments, char** environment) {
  auto& pending = immortal<pending_entries>();
  std::unique_lock lock(pending.mutex);
  const replaced_entry last = pending.stack.back();
  pending.stack.pop_back();
  lock.unlock();
  last.original(count, arguments, environment);
  last.then();
}

struct last_entry {
  initialiser* place = nullptr;
  std::uintptr_t protected_begin = 0;  ///< The binary's RELRO segment.
  std::uintptr_t protected_end = 0;
};

initialiser* last_initialiser(const loaded_binary& binary, const ElfW(Dyn) * dynamic) {
  std::uintptr_t begin = 0;
  std::size_t bytes = 0;
  for (; dynamic->d_tag != DT_NULL; ++dynamic) {
    if (dynamic->d_tag == DT_INIT_ARRAY) begin = binary.base + dynamic->d_un.d_ptr;
    if (dynamic->d_tag == DT_INIT_ARRAYSZ) bytes = dynamic->d_un.d_val;
  }
  return bytes != 0 ? reinterpret_cast<initialiser*>(begin + bytes) - 1 : nullptr;
}

last_entry find_last_entry(const void* inside) {
  last_entry found;
  for_each_binary([&](const loaded_binary& binary) {
    if (!binary.holds(inside)) return;
    for (const ElfW(Phdr) & segment : binary.segments) {
      const std::uintptr_t begin = binary.base + segment.p_vaddr;
      if (segment.p_type == PT_DYNAMIC) {
        found.place = last_initialiser(binary, reinterpret_cast<const ElfW(Dyn)*>(begin));
      } else if (segment.p_type == PT_GNU_RELRO) {
        found.protected_begin = begin;
        found.protected_end = begin + segment.p_memsz;
      }
    }
  });
  return found;
}

}  // namespace

bool after_initialisers(const void* inside, void (*then)()) {
  const last_entry last = find_last_entry(inside);
  if (last.place == nullptr) return false;
  if (*last.place == run_last) return true;
  const auto page_size = static_cast<std::uintptr_t>(getpagesize());
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(last.place) & ~(page_size - 1);
  // The loader leaves a page writable if the segment ends inside it.
  const bool is_protected =
      page + page_size > last.protected_begin && page + page_size <= last.protected_end;
  const auto protect = [&](int access) {
    return !is_protected || mprotect(reinterpret_cast<void*>(page), page_size, access) == 0;
  };
  auto& pending = immortal<pending_entries>();
  const std::scoped_lock lock(pending.mutex);
  pending.stack.reserve(pending.stack.size() + 1);
  if (!protect(PROT_READ | PROT_WRITE)) return false;
  pending.stack.push_back({*last.place, then});
  *last.place = run_last;
  protect(PROT_READ);
  return true;
}

}  // namespace cbank::runtime
