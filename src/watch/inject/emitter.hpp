#pragma once

// Where the parts of the watcher send their events.

#include <functional>

#include "watch/events/events.hpp"

namespace cbank::watch {

using emitter = std::function<void(const event&)>;

}  // namespace cbank::watch
