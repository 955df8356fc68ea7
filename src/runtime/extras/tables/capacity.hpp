#pragma once

// `reserve` and `release` of a table, on one stream.

#include "runtime/model/record.hpp"
#include "runtime/streams/queue.hpp"

namespace cbank::runtime {

void reserve_on(const queue& target, record& constant, std::size_t bytes);
void release_on(const queue& target, record& constant);

/// Frees the storage of a table that is ending, once no graph needs it.
void discard_in(context& current, record& constant);

}  // namespace cbank::runtime
