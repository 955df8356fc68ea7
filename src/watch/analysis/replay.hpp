// Analyses a recorded run.
#pragma once

#include <filesystem>

#include "report/finding.hpp"

namespace cbank::watch {

/// Analyses a trace as far as it goes. One that is cut or damaged is also a failure.
report::results check_trace(const std::filesystem::path& path);

}  // namespace cbank::watch
