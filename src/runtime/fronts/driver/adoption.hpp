#pragma once

// Hands a source to the runtime. The layer stands in for its cudart: it registers the variables and
// kernels, and finds them through the driver.

#include "runtime/fronts/driver/sources.hpp"
#include "runtime/owners/patterns.hpp"
#include "runtime/streams/context.hpp"

namespace cbank::runtime::layer {

/// Until a source has been adopted, a launch needs no look-up.
inline std::atomic<bool> has_adopted{false};

/// Decides on the variable, and registers its source if that is needed for isolation or `for_bank`.
/// Its context is current. After a failure, the source stays as it is without cbank.
void adopt_if_needed(seen_variable& uploaded, bool for_bank);

/// Call before the runtime hears of an adopted source in the current context.
void prepare_in(source& home, context& current);

/// From now on all of the source's kernels take turns on the program's own load.
void keep_to_original(source& home, context& current);

/// A graph has a kernel that the layer does not know yet.
void note_kernel_in_graph(const void* handle);

/// The variable must be registered.
named_variables names_of(const seen_variable& chosen);

void end_source(source& ending) noexcept;

}  // namespace cbank::runtime::layer
