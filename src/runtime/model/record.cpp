#include "runtime/model/record.hpp"

namespace cbank::runtime {
namespace {

std::shared_ptr<context_state> search_contexts(const record& constant, std::uint64_t context) {
  for (const auto& state : constant.states) {
    if (state->context == context) return state;
  }
  return nullptr;
}

}  // namespace

context_state* find_state(record& constant, std::uint64_t context) {
  if (constant.first_context.load(std::memory_order_acquire) == context) {
    return constant.first_state.load(std::memory_order_relaxed);
  }
  const std::scoped_lock lock(constant.states_mutex);
  return search_contexts(constant, context).get();
}

context_state& add_state(record& constant, std::shared_ptr<context_state> fresh) {
  const std::scoped_lock lock(constant.states_mutex);
  if (const auto standing = search_contexts(constant, fresh->context)) return *standing;
  context_state& added = *constant.states.emplace_back(std::move(fresh));
  if (constant.first_context == no_context) {
    constant.first_state = &added;
    constant.first_context = added.context;
  }
  return added;
}

bool has_device_state(record& constant) {
  const std::scoped_lock lock(constant.states_mutex);
  return !constant.states.empty();
}

void drop_state(record& constant, std::uint64_t context) {
  std::shared_ptr<context_state> ending;  // It dies after the lock is free.
  const std::scoped_lock lock(constant.states_mutex);
  ending = search_contexts(constant, context);
  std::erase(constant.states, ending);
  if (constant.first_context == context) constant.first_context = no_context;
}

std::vector<std::shared_ptr<context_state>> states_of(record& constant) {
  const std::scoped_lock lock(constant.states_mutex);
  return constant.states;
}

void drain(record& constant) {
  for (const auto& state : states_of(constant)) state->wait_for_users();
}

}  // namespace cbank::runtime
