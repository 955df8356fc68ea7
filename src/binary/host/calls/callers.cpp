#include "binary/host/calls/callers.hpp"

#include <algorithm>

namespace cbank::binary::host {

std::set<std::uint64_t> caller_index::users_of(std::vector<address_range> wanted) const {
  const host_image& host = functions_.image();
  // A library reaches what it exports through the GOT, and a function mostly through a PLT entry.
  const range_set direct(wanted);
  std::vector<address_range> slots;
  for (const auto& [place, target] : host.layout().pointers) {
    if (direct.around(target) == nullptr) continue;
    const host_region* const home = host.region_at(place);
    if (home != nullptr && home->address_table) slots.push_back({place, place + 1});
  }
  std::ranges::copy(slots, std::back_inserter(wanted));
  const range_set table(std::move(slots));
  reference_finder entries(host, table);
  for (const host_region& region : host.layout().regions) {
    if (region.stubs) entries.search_code({region.address, region.bytes});
  }
  for (const auto& [slot, places] : entries.found()) {
    for (const std::uint64_t place : places) {
      for (std::uint64_t start = place - place % 4 - 8; start <= place; start += 4) {
        if (direct.around(functions_.resolve(start)) != nullptr)
          wanted.push_back({start, start + 1});
      }
    }
  }

  const range_set targets(std::move(wanted));
  reference_finder finder(host, targets);
  finder.search_everywhere(notice_);
  std::set<std::uint64_t> users = finder.functions();
  std::erase_if(users, [&](std::uint64_t function) { return host.region_at(function)->stubs; });
  return users;
}

void caller_index::see_function(std::uint64_t function, const std::set<std::uint64_t>& wanted) {
  const trace& code = functions_.trace_of(function);
  for (const std::uint64_t address : code.produced) {
    if (wanted.contains(address)) found_[address].takers.insert(function);
  }
  for (const call& made : code.calls) {
    std::set<std::uint64_t> mentioned(made.loaded.begin(), made.loaded.end());
    for (const value& given : made.arguments) {
      code.for_each_choice(given, [&](const value& choice) {
        if (choice.kind == form::address) mentioned.insert(choice.number);
      });
    }
    if (wanted.contains(made.target)) found_[made.target].calls.push_back({function, &made});
    for (const std::uint64_t address : mentioned) {
      if (address != made.target && address != function && wanted.contains(address))
        found_[address].mentions.push_back({function, &made});
    }
  }
}

void caller_index::search_for(const std::set<std::uint64_t>& wanted) {
  const host_image& host = functions_.image();
  std::set<std::uint64_t> fresh;
  std::vector<address_range> starts;
  for (const std::uint64_t function : wanted) {
    if (!found_.try_emplace(function).second) continue;
    fresh.insert(function);
    starts.push_back({function, function + 1});
  }
  if (fresh.empty()) return;
  for_each_data_pointer(host, [&](std::uint64_t place, std::uint64_t target) {
    if (target < *fresh.begin() || target > *fresh.rbegin() || !fresh.contains(target)) return;
    const host_region* const home = host.region_at(place);
    if (home != nullptr && !home->address_table) found_[target].places.push_back(place);
  });
  // The search does not find a short jump, which only a neighbour can make.
  std::set<std::uint64_t> users = users_of(std::move(starts));
  for (const std::uint64_t function : fresh) {
    for (const std::uint64_t near :
         {function - 1, function + host.function_at(function).code.size()}) {
      if (host.is_code(near) && host.function_at(near).code.size() < 256)
        users.insert(host.function_at(near).address);
    }
  }
  for (const std::uint64_t function : users) see_function(function, fresh);
}

}  // namespace cbank::binary::host
