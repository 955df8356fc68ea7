#include "binary/host/calls/protection.hpp"

#include <algorithm>

namespace cbank::binary::host {
namespace {

bool sets(const trace& code, std::uint64_t flag) {
  const auto names_flag = [&](const value& address) {
    return address.kind == form::address && address.number == flag;
  };
  return std::ranges::any_of(code.events,
                             [&](const event& access) {
                               return access.what == event::kind::write &&
                                      names_flag(access.address);
                             }) ||
         std::ranges::any_of(code.calls,
                             [&](const call& made) { return names_flag(made.arguments[0]); });
}

/// The calls that take something, those that let go of it, and those that can do both.
struct holding_sites {
  std::vector<std::uint64_t> takes;
  std::vector<std::uint64_t> releases;
  std::vector<std::uint64_t> either;
};

holding_sites sites_of(const trace& code, role take, role release, callees& names) {
  holding_sites sites;
  if (!names.names_any(take)) return sites;
  for (const call& made : code.calls) {
    if (made.set_aside) continue;
    const bool releases = names.briefly_leads_to(made.target, release);
    if (names.briefly_leads_to(made.target, take)) {
      (releases ? sites.either : sites.takes).push_back(made.site);
    } else if (releases) {
      sites.releases.push_back(made.site);
    }
  }
  return sites;
}

/// Older C++ libraries lock and unlock only if the program has threads, so a path that skips either
/// proves nothing. What counts is that no release can come between.
bool is_held(const trace& code, std::uint64_t first, std::uint64_t last, role take, role release,
             callees& names) {
  holding_sites sites = sites_of(code, take, release, names);
  // A guard that assigns to a `std::unique_lock` has code to unlock as well. A later release with
  // no other lock before it shows that the guard kept the lock.
  if (sites.takes.empty() && std::ranges::any_of(sites.releases, [&](std::uint64_t site) {
        return sites_after(code, last).contains(site);
      })) {
    sites.takes = sites.either;
  }
  if (sites.takes.empty()) return false;
  const auto lasts = [&](std::uint64_t from, std::uint64_t to) {
    return from == to || follows_directly(code, from, to, sites.releases);
  };
  return lasts(first, last) &&
         std::ranges::any_of(sites.takes, [&](std::uint64_t site) { return lasts(site, first); });
}

}  // namespace

bool happens_once(const trace& code, std::uint64_t site) {
  for (std::uint32_t i = 0; i < code.blocks.size(); ++i) {
    const block& test = code.blocks[i];
    if (test.condition.kind != form::content || !sets(code, test.condition.number)) continue;
    const auto leads_there = [&](std::uint32_t from) {
      return sites_after::entering(code, from, test.begin).contains(site);
    };
    const bool is_only_way = code.block_at(site) != i && (i == 0 || !leads_there(0));
    if (is_only_way && std::ranges::count_if(test.next, leads_there) == 1 && test.next.size() == 2)
      return true;
  }
  return false;
}

protection held_across(const trace& code, std::uint64_t first, std::uint64_t last, callees& names) {
  if (is_held(code, first, last, role::guard, role::unguard, names))
    return protection::lease_or_bank;
  return is_held(code, first, last, role::lock, role::unlock, names) ? protection::lock
                                                                     : protection::none;
}

}  // namespace cbank::binary::host
