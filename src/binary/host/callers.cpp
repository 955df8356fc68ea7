#include "binary/host/callers.hpp"

#include <algorithm>

namespace cbank::binary::host {

void caller_index::search_for(const std::set<std::uint64_t>& wanted) {
  const host_image& host = functions_.image();
  std::set<std::uint64_t> fresh;
  std::vector<address_range> ways_in;
  for (const std::uint64_t function : wanted) {
    if (!callers_.try_emplace(function).second) continue;
    fresh.insert(function);
    ways_in.push_back({function, function + 1});
  }
  if (fresh.empty()) return;

  // A library calls what it exports through the GOT, and mostly through a PLT entry before that.
  std::vector<address_range> slots;
  for (const auto& [place, target] : host.layout().pointers) {
    if (fresh.contains(target)) slots.push_back({place, place + 1});
  }
  std::ranges::copy(slots, std::back_inserter(ways_in));
  const range_set table(std::move(slots));
  reference_finder entries(host, table);
  for (const host_region& region : host.layout().regions) {
    if (region.stubs) entries.search_code({region.address, region.bytes});
  }
  for (const auto& [slot, places] : entries.found()) {
    for (const std::uint64_t place : places) {
      for (std::uint64_t start = place - place % 4 - 8; start <= place; start += 4) {
        if (fresh.contains(functions_.resolve(start))) ways_in.push_back({start, start + 1});
      }
    }
  }

  const range_set targets(std::move(ways_in));
  reference_finder finder(host, targets);
  finder.search_everywhere(notice_);
  for (const std::uint64_t function : finder.functions()) {
    if (host.region_at(function)->stubs) continue;
    for (const call& made : functions_.trace_of(function).calls) {
      if (fresh.contains(made.target)) callers_[made.target].push_back({function, &made});
    }
  }
}

}  // namespace cbank::binary::host
