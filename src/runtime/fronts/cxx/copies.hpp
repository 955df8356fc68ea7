#pragma once

// The upload that the C interface shares with `cbank::copy_to`.

#include "runtime/model/selection.hpp"
#include "runtime/streams/queue.hpp"

namespace cbank::runtime {

/// Pageable memory is read at once, and other memory in the stream's order.
void copy_into(const selection& target, const void* source, memory_kind from, const queue& writer);

}  // namespace cbank::runtime
