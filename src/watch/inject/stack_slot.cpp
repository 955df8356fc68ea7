#include "watch/inject/stack_slot.hpp"

#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <pthread.h>

#include "watch/inject/host_memory.hpp"

namespace cbank::watch {
namespace {

byte_range find_own_stack() {
  pthread_attr_t attributes;
  if (::pthread_getattr_np(::pthread_self(), &attributes) != 0) return {};
  void* base = nullptr;
  std::size_t size = 0;
  ::pthread_attr_getstack(&attributes, &base, &size);
  ::pthread_attr_destroy(&attributes);
  const auto begin = reinterpret_cast<std::uintptr_t>(base);
  return {begin, begin + size};
}

/// Expires when the calling thread ends. Empty if CUDA is called after that, as from `atexit`.
std::shared_ptr<const void> own_lifetime() {
  thread_local bool ended = false;
  struct lifetime {
    std::shared_ptr<const void> token = std::make_shared<char>();
    ~lifetime() { ended = true; }
  };
  if (ended) return nullptr;
  thread_local const lifetime own;
  return own.token;
}

/// The live frame that covers an address; the innermost one for an address below them all.
std::optional<stack_slot::frame> frame_over(std::uint64_t address) {
  unw_context_t registers;
  // A fibre runs on another stack, from which the thread's own frames cannot be reached.
  if (!is_on_own_stack(reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)))) return {};
  unw_cursor_t cursor;
  if (unw_getcontext(&registers) != 0 || unw_init_local(&cursor, &registers) != 0) return {};
  for (unw_cursor_t callee = cursor; unw_step(&cursor) > 0; callee = cursor) {
    unw_word_t top = 0;
    unw_get_reg(&cursor, UNW_REG_SP, &top);
    if (top <= address) continue;
    unw_word_t return_address = 0;
    unw_proc_info_t function{};
    unw_get_reg(&cursor, UNW_REG_IP, &return_address);
    if (unw_get_proc_info(&callee, &function) != 0) return {};
    return stack_slot::frame{top, function.start_ip, return_address};
  }
  return {};
}

}  // namespace

byte_range own_stack() {
  thread_local const byte_range stack = find_own_stack();
  return stack;
}

std::optional<stack_slot> stack_slot::at(std::uint64_t address) {
  const auto owner = is_on_own_stack(address) ? frame_over(address) : std::nullopt;
  if (!owner || !own_lifetime()) return std::nullopt;
  stack_slot slot;
  slot.address_ = address;
  slot.owner_ = *owner;
  slot.thread_ = own_lifetime();
  slot.has_return_address_ = slot.return_address_in_place();
  return slot;
}

bool stack_slot::return_address_in_place() const {
  std::uint64_t word = 0;
  read_safely(owner_.top - sizeof word, {reinterpret_cast<char*>(&word), sizeof word});
  return word == owner_.return_address;
}

bool stack_slot::returned() const {
  const std::shared_ptr<const void> thread = thread_.lock();
  if (!thread) return true;
  if (thread != own_lifetime()) return has_return_address_ && !return_address_in_place();
  const std::optional<frame> now = frame_over(address_);
  // A new call of the same function at the same depth puts the same variable at the address. The
  // return address is compared too, since a compiler can split one function into several.
  return now && (now->top != owner_.top || (now->function != owner_.function &&
                                            now->return_address != owner_.return_address));
}

}  // namespace cbank::watch
