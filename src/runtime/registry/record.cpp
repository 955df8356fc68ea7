#include "runtime/registry/record.hpp"

#include <algorithm>

namespace cbank::runtime {
namespace {

std::shared_ptr<context_state> search(const record& constant, std::uint64_t context) {
  for (const auto& state : constant.states) {
    if (state->context == context) return state;
  }
  return nullptr;
}

}  // namespace

std::shared_ptr<context_state> find_state(record& constant, std::uint64_t context) {
  const std::scoped_lock lock(constant.states_mutex);
  return search(constant, context);
}

std::shared_ptr<context_state> add_state(record& constant, std::shared_ptr<context_state> fresh) {
  const std::scoped_lock lock(constant.states_mutex);
  if (auto standing = search(constant, fresh->context)) return standing;
  return constant.states.emplace_back(std::move(fresh));
}

bool has_device_state(record& constant) {
  const std::scoped_lock lock(constant.states_mutex);
  return !constant.states.empty();
}

void drop_state(record& constant, std::uint64_t context) {
  const std::shared_ptr<context_state> ending = find_state(constant, context);  // Dies unlocked.
  const std::scoped_lock lock(constant.states_mutex);
  std::erase(constant.states, ending);
}

void drain(record& constant) {
  std::vector<std::shared_ptr<context_state>> states;
  {
    const std::scoped_lock lock(constant.states_mutex);
    states = constant.states;
  }
  for (const auto& state : states) state->wait_for_users();
}

}  // namespace cbank::runtime
