#pragma once

// Gets a binary's plan from the command, whose analysis so stays out of the program's memory.

#include <memory>

#include "isolate/plan.hpp"

namespace cbank::runtime::layer {

struct planned_binary {
  std::string path;
  std::uintptr_t base = 0;
  std::uintptr_t size = 0;  ///< From there to the end of its last segment.
  isolate::plan plan;
};

/// Of the binary that holds the address. Null if none does.
std::shared_ptr<const planned_binary> plan_around(const void* address);

}  // namespace cbank::runtime::layer
