// Unlike dladdr, dl_iterate_phdr takes no lock that a library's constructor holds while it calls
// CUDA.
#include "watch/inject/binaries.hpp"

#include <link.h>

#include <filesystem>
#include <span>

namespace cbank::watch {
namespace {

int add_segments(dl_phdr_info* object, std::size_t /*size*/, void* data) {
  const std::span headers(object->dlpi_phdr, object->dlpi_phnum);
  const auto range_of = [&](const auto& header) {
    return byte_range{object->dlpi_addr + header.p_vaddr,
                      object->dlpi_addr + header.p_vaddr + header.p_memsz};
  };
  byte_range sealed;
  for (const auto& header : headers) {
    if (header.p_type == PT_GNU_RELRO) sealed = range_of(header);
  }
  std::error_code unresolved;
  const std::string path = std::filesystem::canonical(
      *object->dlpi_name != '\0' ? object->dlpi_name : "/proc/self/exe", unresolved);
  for (const auto& header : headers) {
    if (header.p_type != PT_LOAD || path.empty()) continue;
    static_cast<std::vector<binaries::segment>*>(data)->push_back(
        {range_of(header), object->dlpi_addr, path, (header.p_flags & PF_X) != 0,
         (header.p_flags & PF_W) != 0 ? sealed : range_of(header)});
  }
  return 0;
}

std::uint64_t end_of(const binaries::segment& segment) { return segment.addresses.end; }

}  // namespace

void binaries::refresh() {
  std::uint64_t changes = 0;
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* data) {
        *static_cast<std::uint64_t*>(data) = object->dlpi_adds + object->dlpi_subs;
        return 1;
      },
      &changes);
  if (changes == changes_) return;
  changes_ = changes;
  segments_.clear();
  ::dl_iterate_phdr(add_segments, &segments_);
  std::ranges::sort(segments_, {}, end_of);
}

const binaries::segment* binaries::at(std::uint64_t address) const {
  const auto found = std::ranges::upper_bound(segments_, address, {}, end_of);
  return found != segments_.end() && found->addresses.begin <= address ? &*found : nullptr;
}

host_place binaries::place_of(std::uint64_t address) const {
  const segment* home = at(address);
  if (home == nullptr) return {};
  return {home->path, address - home->base, home->read_only.overlaps({address, address + 1})};
}

}  // namespace cbank::watch
