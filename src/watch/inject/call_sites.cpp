#include "watch/inject/call_sites.hpp"

#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <link.h>

#include <array>
#include <filesystem>
#include <span>
#include <string_view>

namespace cbank::watch {
namespace {

/// Enough to get past this library, CUPTI, the driver, the runtime and a wrapper or two.
constexpr int depth = 32;
constexpr std::size_t site_limit = 65536;

/// Unlike dladdr, this takes no lock that a library's constructor holds while it calls CUDA.
stack_frame locate(void* return_address) {
  // One byte back is inside the call, and so on its line.
  stack_frame frame{.offset = reinterpret_cast<std::uintptr_t>(return_address) - 1};
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* data) {
        auto& wanted = *static_cast<stack_frame*>(data);
        const std::uint64_t offset = wanted.offset - object->dlpi_addr;
        for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
          wanted.object = *object->dlpi_name != '\0' ? object->dlpi_name : "/proc/self/exe";
          wanted.offset = offset;
          return 1;
        }
        return 0;
      },
      &frame);
  std::error_code unresolved;
  const std::filesystem::path path = std::filesystem::canonical(frame.object, unresolved);
  frame.object = path;
  return frame;
}

}  // namespace

id call_sites::here() {
  std::array<void*, depth> buffer;
  // libunwind caches each frame's layout, which makes this many times faster than backtrace().
  const std::span stack(buffer.data(),
                        static_cast<std::size_t>(unw_backtrace(buffer.data(), depth)));
  const std::size_t hash = std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(stack.data()), stack.size_bytes()});
  if (const auto known = by_hash_.find(hash); known != by_hash_.end()) return known->second;
  if (by_hash_.size() == site_limit) return 0;

  events::call_site site{.site = by_hash_.size() + 1};
  for (void* address : stack) {
    stack_frame frame = locate(address);
    if (!frame.object.empty()) site.frames.push_back(std::move(frame));
  }
  emit_(site);
  return by_hash_[hash] = site.site;
}

}  // namespace cbank::watch
