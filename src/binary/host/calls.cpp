#include "binary/host/calls.hpp"

#include <algorithm>

#include "binary/host/processor.hpp"

namespace cbank::binary {

const function_trace& call_tracer::trace(std::uint64_t address) {
  const auto [entry, is_new] = traces_.try_emplace(address);
  const host_function function = is_new ? host_.function_at(address) : host_function{};
  if (!function.code.empty()) {
    entry->second =
        host_.cpu().trace(host_, {address, function.code.subspan(address - function.address)});
  }
  return entry->second;
}

const host_mention* function_trace::mention_of(std::uint64_t target, std::uint64_t place) const {
  auto next = std::ranges::upper_bound(mentions, place, {}, &host_mention::site);
  for (; next != mentions.begin() && place - next[-1].site < next[-1].length; --next) {
    if (next[-1].target == target) return &next[-1];
  }
  return nullptr;
}

}  // namespace cbank::binary
