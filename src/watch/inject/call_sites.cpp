#include "watch/inject/call_sites.hpp"

#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include <array>
#include <span>
#include <string_view>

#include "watch/inject/python_stack.hpp"

namespace cbank::watch {
namespace {

/// Enough to get past this library, CUPTI, the driver, the runtime and a wrapper or two.
constexpr std::size_t native_depth = 32;
/// Enough to get past PyTorch's modules and dispatch.
constexpr std::size_t python_depth = 48;
constexpr std::size_t site_limit = 65536;

}  // namespace

template <class Frame, class Describe>
id call_sites::site_of(std::span<Frame> stack, const Describe& describe_frame) {
  const std::size_t hash = std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(stack.data()), stack.size_bytes()});
  if (const auto known = by_hash_.find(hash); known != by_hash_.end()) return known->second;
  if (by_hash_.size() == site_limit) return 0;

  binaries_.refresh();
  events::call_site site{.site = by_hash_.size() + 1};
  for (const Frame& raw : stack) {
    stack_frame frame = describe_frame(raw);
    if (frame.python || !frame.object.empty()) site.frames.push_back(std::move(frame));
  }
  emit_(site);
  return by_hash_[hash] = site.site;
}

id call_sites::here() {
  std::array<python_frame, python_depth> script;
  if (const std::size_t count = read_python_stack(script); count > 0) {
    return site_of(std::span(script).first(count),
                   [](const python_frame& frame) { return describe(frame); });
  }
  const char* base = static_cast<const char*>(__builtin_frame_address(0));
  const std::optional<id> known = stacks_.find(base);
  if (known.value_or(0) != 0) return known.value_or(0);

  std::array<void*, native_depth> native;
  // libunwind caches each frame's layout, which makes this many times faster than backtrace().
  const auto count = static_cast<std::size_t>(unw_backtrace(native.data(), native_depth));
  const id site = site_of(std::span(native).first(count), [&](void* return_address) {
    // One byte back is inside the call, and so on its line.
    host_place place = binaries_.place_of(reinterpret_cast<std::uintptr_t>(return_address) - 1);
    return stack_frame{std::move(place.object), place.offset};
  });
  // The first address is this function's own.
  if (!known && site != 0) stacks_.add(base, native_depth - 1, site);
  return site;
}

}  // namespace cbank::watch
