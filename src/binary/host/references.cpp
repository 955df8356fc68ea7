#include "binary/host/references.hpp"

#include <algorithm>

#include "binary/host/processor.hpp"

namespace cbank::binary {
namespace {

template <class Visit>
void for_each_data_pointer(const host_image& host, Visit visit) {
  for (const auto& [place, target] : host.layout().pointers) visit(place, target);
  for (const host_region& data : host.layout().regions) {
    if (!data.may_hold_pointers) continue;
    for (std::size_t at = (0 - data.address) % 8; at + 8 <= data.bytes.size(); at += 8) {
      visit(data.address + at, load<std::uint64_t>(data.bytes, at));
    }
  }
}

}  // namespace

reference_finder::reference_finder(const host_image& host, std::vector<std::uint64_t> targets)
    : host_(host), targets_(std::move(targets)) {
  std::ranges::sort(targets_);
}

void reference_finder::note(std::uint64_t place, std::uint64_t target) {
  if (targets_.empty() || target < targets_.front() || target > targets_.back()) return;
  if (std::ranges::binary_search(targets_, target)) found_[target].push_back(place);
}

void reference_finder::search_code(std::uint64_t address, byte_view code) {
  if (targets_.empty()) return;
  host_.cpu().find_references(
      host_, {address, code}, {targets_.front(), targets_.back() + 1},
      [this](std::uint64_t place, address_range named) { note(place, named.begin); });
}

void reference_finder::search_everywhere(const read_notice& notice) {
  if (targets_.empty()) return;
  for_each_data_pointer(host_,
                        [this](std::uint64_t place, std::uint64_t target) { note(place, target); });
  constexpr std::size_t stride = 1 << 20;
  for (const host_region& text : host_.layout().regions) {
    for (std::size_t start = 0; text.code && start < text.bytes.size(); start += stride) {
      // Three bytes more, for an address that straddles the stride.
      const std::size_t length = std::min(stride + 3, text.bytes.size() - start);
      search_code(text.address + start, text.bytes.subspan(start, length));
      notice(length);
    }
  }
}

liveness::liveness(const host_image& host, std::span<const std::uint64_t> ignored,
                   const read_notice& notice)
    : host_(host), ignored_(ignored), notice_(notice) {
  for (const std::uint64_t address : host.layout().exported) reach(address);
  for_each_data_pointer(host, [this](std::uint64_t, std::uint64_t target) { reach(target); });
}

void liveness::reach(std::uint64_t address) {
  if (!host_.is_code(address)) return;
  const host_function function = host_.function_at(address);
  if (live_.insert(function.address).second) pending_.push(function);
}

bool liveness::is_live(std::uint64_t address) {
  const std::uint64_t wanted = host_.function_at(address).address;
  for (; !live_.contains(wanted) && !pending_.empty(); pending_.pop()) {
    const host_function function = pending_.front();
    host_.cpu().find_successors(host_, function, [&](std::uint64_t site, std::uint64_t target) {
      if (host_.is_code(target) && !std::ranges::binary_search(ignored_, site)) reach(target);
    });
    // Functions are scattered, and the kernel maps pages in bunches.
    notice_(function.code.size() + 4096);
  }
  return live_.contains(wanted);
}

}  // namespace cbank::binary
