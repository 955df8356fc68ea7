#include "runtime/banks/overlay.hpp"

#include <atomic>

namespace cbank::runtime {
namespace {

std::atomic<state_finder> finder{nullptr};

}  // namespace

void enable_banks(state_finder find) noexcept { finder = find; }

context_state* state_in_scope(const record& constant, const context& where) {
  const state_finder find = finder.load(std::memory_order_relaxed);
  return find != nullptr && !own_call::is_active() ? find(constant, where) : nullptr;
}

}  // namespace cbank::runtime
