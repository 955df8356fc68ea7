#pragma once

// Ends a thread's own value of a per-call variable with the call that has uploaded it.
//
// The plan lists the call instructions before which their function has surely uploaded the
// variable. If the thread's stack has one, its value is this call's. Else it reads the latest of
// anyone, as it does without cbank.

#include <span>

#include "runtime/fronts/driver/sources.hpp"
#include "runtime/streams/context.hpp"

namespace cbank::runtime::layer {

enum class next_use : std::uint8_t { reading, writing_a_part };

/// The variable that this thread has last uploaded, until it next launches.
inline thread_local const seen_variable* last_unused_upload = nullptr;

/// Drops this thread's values whose uploading call has returned. `variables` are per-call variables
/// of one source.
void forget_ended_calls(std::span<seen_variable* const> variables, context& in, next_use use);

}  // namespace cbank::runtime::layer
