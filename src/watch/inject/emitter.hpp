#pragma once

#include <functional>

#include "watch/events/events.hpp"

namespace cbank::watch {

using emitter = std::function<void(const event&)>;

}  // namespace cbank::watch
