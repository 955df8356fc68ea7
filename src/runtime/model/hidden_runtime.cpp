// Takes the place of other_runtimes.cpp in libcbank.a. A name there means one constant in its
// binary alone, so this runtime looks for no other, and none can see it.

#include "runtime/model/other_runtimes.hpp"

namespace cbank::runtime {

void announce_runtime() noexcept {}

void require_sole_holder(const record&) {}

}  // namespace cbank::runtime
