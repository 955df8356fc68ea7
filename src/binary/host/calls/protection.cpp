#include "binary/host/calls/protection.hpp"

#include <algorithm>

namespace cbank::binary::host {
namespace {

bool sets(const trace& code, std::uint64_t flag) {
  const auto names_flag = [&](const value& one) {
    return one.kind == form::address && one.number == flag;
  };
  return std::ranges::any_of(code.events,
                             [&](const event& one) {
                               return one.what == event::kind::write && names_flag(one.address);
                             }) ||
         std::ranges::any_of(code.calls,
                             [&](const call& made) { return names_flag(made.arguments[0]); });
}

std::vector<std::uint64_t> sites_of(const trace& code, role action, role undoing, callees& names) {
  std::vector<std::uint64_t> sites;
  for (const call& made : code.calls) {
    if (!made.set_aside && names.leaves(made.target, action, undoing)) sites.push_back(made.site);
  }
  return sites;
}

/// Older C++ libraries lock and unlock only if the program has threads, so a path that skips either
/// proves nothing. What counts is that no release can come between.
bool is_held(const trace& code, std::uint64_t first, std::uint64_t last, role take, role release,
             callees& names) {
  const std::vector<std::uint64_t> takes = sites_of(code, take, release, names);
  if (takes.empty()) return false;
  const std::vector<std::uint64_t> releases = sites_of(code, release, take, names);
  const auto lasts = [&](std::uint64_t from, std::uint64_t to) {
    return from == to || follows_directly(code, from, to, releases);
  };
  return lasts(first, last) &&
         std::ranges::any_of(takes, [&](std::uint64_t site) { return lasts(site, first); });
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
