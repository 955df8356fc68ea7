#pragma once

// `reserve` and `release` of a table, on one stream.

#include "runtime/cuda/queue.hpp"
#include "runtime/registry/record.hpp"

namespace cbank::runtime::cuda {

void reserve_on(const queue& target, record& constant, std::size_t bytes);
void release_on(const queue& target, record& constant);

}  // namespace cbank::runtime::cuda
