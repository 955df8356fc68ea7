#include "runtime/registry/record.hpp"

#include <algorithm>

#include "runtime/registry/names.hpp"

const std::string& cbank_record::name() const {
  std::call_once(named_, [this] { name_ = cbank::runtime::constant_name(key); });
  return name_;
}

namespace cbank::runtime {
namespace {

std::shared_ptr<place_state> search(const record& constant, std::uint64_t place) {
  for (const auto& state : constant.states) {
    if (state->place == place) return state;
  }
  return nullptr;
}

}  // namespace

std::shared_ptr<place_state> find_state(record& constant, std::uint64_t place) {
  const std::scoped_lock lock(constant.states_mutex);
  return search(constant, place);
}

std::shared_ptr<place_state> add_state(record& constant, std::shared_ptr<place_state> fresh) {
  const std::scoped_lock lock(constant.states_mutex);
  if (auto standing = search(constant, fresh->place)) return standing;
  return constant.states.emplace_back(std::move(fresh));
}

bool has_device_state(record& constant) {
  const std::scoped_lock lock(constant.states_mutex);
  return std::ranges::any_of(constant.states,
                             [](const auto& state) { return state->place != host_place; });
}

void drop_state(record& constant, std::uint64_t place) {
  const std::scoped_lock lock(constant.states_mutex);
  std::erase_if(constant.states, [&](const auto& state) { return state->place == place; });
}

void drain(record& constant) {
  std::vector<std::shared_ptr<place_state>> states;
  {
    const std::scoped_lock lock(constant.states_mutex);
    states = constant.states;
  }
  for (const auto& state : states) {
    const std::scoped_lock lock(state->mutex);
  }
}

}  // namespace cbank::runtime
