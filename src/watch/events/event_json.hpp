#pragma once

// Events to and from the lines of a trace.

#include <string>
#include <string_view>
#include <utility>

#include "watch/events/events.hpp"

namespace cbank::watch {

/// One line of a trace, without the newline. Fields that hold their default are left out.
std::string to_line(id process, const event& next);

/// The process and the event of a line. Throws `bad_event`.
std::pair<id, event> from_line(std::string_view line);

/// The version in a trace's first line. Throws `bad_event` if it is no such line.
std::uint64_t version_in(std::string_view header);

}  // namespace cbank::watch
