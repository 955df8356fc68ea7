// What a cubin says of its kernels and variables, in the terms of events.
#pragma once

#include <span>
#include <vector>

#include "watch/inject/modules.hpp"

namespace cbank::watch {

/// `places` has an entry for each variable of the kernel's image.
std::vector<variable_use> uses_of(const binary::kernel& kernel,
                                  std::span<const modules::placement> places);

/// For each variable, whether no kernel can read it.
std::vector<bool> find_unread(const binary::image& code);

/// Equal for all loads of one cubin.
std::uint64_t fingerprint_of(const binary::image& code);

}  // namespace cbank::watch
