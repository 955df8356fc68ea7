// For the rules that remember pointers by their offset in a constant.
#pragma once

#include <algorithm>
#include <cstdint>

#include "watch/model/catalogue.hpp"

namespace cbank::watch {

/// Also forgets a pointer of which only a part lies in `bytes`.
template <class Map>
void forget_pointers_in(Map& by_offset, byte_range bytes) {
  constexpr std::uint64_t rest = sizeof(std::uint64_t) - 1;
  by_offset.erase(by_offset.lower_bound(std::max(bytes.begin, rest) - rest),
                  by_offset.lower_bound(bytes.end));
}

}  // namespace cbank::watch
