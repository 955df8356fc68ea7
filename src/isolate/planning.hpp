// Analyses a binary for the layer.
#pragma once

#include "binary/containers/mapped_file.hpp"
#include "isolate/plan.hpp"

namespace cbank::isolate {

/// Throws `input_error`.
plan make_plan(binary::mapped_file& file);

}  // namespace cbank::isolate
