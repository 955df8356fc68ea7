// Keeps each binary's plan, by its contents.
#pragma once

#include <string>

namespace cbank::isolate {

/// The plan, as a line of JSON, for the open file. A cache that cannot be used costs only time, and
/// a line on standard error.
std::string plan_line(int descriptor);

}  // namespace cbank::isolate
