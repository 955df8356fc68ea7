#pragma once

#include <fmt/format.h>

#include <unordered_map>

#include "watch/events/bad_event.hpp"
#include "watch/events/events.hpp"

namespace cbank::watch {

/// Things that events introduce and later refer to. An unknown id is a `bad_event`.
template <class T>
class id_map {
 public:
  explicit id_map(const char* noun) : noun_(noun) {}

  T& add(id key, T&& value) {
    const auto [at, added] = items_.try_emplace(key, std::move(value));
    if (!added) throw bad_event(fmt::format("{} {} is defined twice", noun_, key));
    return at->second;
  }

  T& operator[](id key) {
    if (T* found = find(key)) return *found;
    throw bad_event(fmt::format("{} {} is not defined", noun_, key));
  }

  T* find(id key) {
    const auto at = items_.find(key);
    return at == items_.end() ? nullptr : &at->second;
  }

  void erase(id key) { items_.erase(key); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }

 private:
  const char* noun_;
  std::unordered_map<id, T> items_;
};

}  // namespace cbank::watch
