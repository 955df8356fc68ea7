#include "runtime/cuda/overlay.hpp"

#include <atomic>

namespace cbank::runtime::cuda {
namespace {

std::atomic<state_finder> finder{nullptr};
thread_local int unscoped_depth = 0;

}  // namespace

void enable_banks(state_finder find) noexcept { finder = find; }

context_state* state_in_scope(const record& constant, const context& where) {
  const state_finder find = finder.load(std::memory_order_relaxed);
  return find != nullptr && !unscoped::is_active() ? find(constant, where) : nullptr;
}

unscoped::unscoped() noexcept { ++unscoped_depth; }

unscoped::~unscoped() { --unscoped_depth; }

bool unscoped::is_active() noexcept { return unscoped_depth != 0; }

}  // namespace cbank::runtime::cuda
