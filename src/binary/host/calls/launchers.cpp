// The search goes up the call graph from the kernels' stubs, a level at a time, so that it reads
// only code that leads to a launch.
#include "binary/host/calls/launchers.hpp"

#include <algorithm>
#include <utility>

#include "binary/host/registrations.hpp"

namespace cbank::binary::host {
namespace {

/// How far into a table a function is looked for.
constexpr std::uint64_t largest_table = 1024;
constexpr std::uint64_t largest_class = 4096;

}  // namespace

// A virtual table's functions lie side by side, after a word that is not a function. No class has
// more than `largest_class` bytes of them, but a list of constructors may.
std::uint64_t start_of_run(const host_image& host, std::uint64_t place) {
  const auto holds_function = [&](std::uint64_t at) {
    const std::optional<std::uint64_t> target = host.pointer_at(at);
    return target && (host.is_code(*target) || host.name_of(*target).starts_with("__cxa_pure"));
  };
  for (const std::uint64_t end = place; end - place < largest_class && holds_function(place - 8);)
    place -= 8;
  return place;
}

launcher_index::launcher_index(const std::set<std::uint64_t>& stubs,
                               std::span<const symbol_use> read_backs, tracer& functions,
                               callees& names, caller_index& callers)
    : functions_(functions), names_(names), callers_(callers), grown_(stubs) {
  for (const std::uint64_t stub : stubs) by_function_[stub] = {stub};
  for (const symbol_use& read : read_backs) {
    by_site_[read.site].insert(read.stand_in);
    by_function_[read.function].insert(read.stand_in);
    grown_.insert(read.function);
  }
  while (!grown_.empty()) {
    const std::set<std::uint64_t> level = std::exchange(grown_, {});
    callers.search_for(level);
    find_tables(level);
    for (const std::uint64_t function : level) {
      const outcome_set outcomes = by_function_[function];
      for (const caller& way : ways_[function] = find_ways_to(function)) add(way, outcomes);
    }
  }
}

std::vector<caller> launcher_index::find_ways_to(std::uint64_t function) {
  const ways_in& ways = callers_.ways_to(function);
  std::vector<caller> all = ways.calls;
  std::ranges::copy(table_users_[function], std::back_inserter(all));
  std::ranges::copy_if(ways.mentions, std::back_inserter(all), [&](const caller& way) {
    return registered_symbol(functions_.image(), *way.made).empty();
  });
  return all;
}

std::span<const caller> launcher_index::ways_to(std::uint64_t function) const {
  const auto found = ways_.find(function);
  return found != ways_.end() ? found->second : std::span<const caller>{};
}

void launcher_index::add(const caller& way, const outcome_set& outcomes) {
  by_site_[way.made->site].insert(outcomes.begin(), outcomes.end());
  outcome_set& all = by_function_[way.function];
  const std::size_t before = all.size();
  all.insert(outcomes.begin(), outcomes.end());
  if (all.size() != before) grown_.insert(way.function);
}

void launcher_index::find_tables(const std::set<std::uint64_t>& functions) {
  const host_image& host = functions_.image();
  std::map<std::uint64_t, std::uint64_t> entries;
  std::vector<address_range> tables;
  for (const std::uint64_t function : functions) {
    if (!table_users_.try_emplace(function).second) continue;
    for (const std::uint64_t place : callers_.ways_to(function).places) {
      entries[place] = function;
      by_offset_[place - start_of_run(host, place)].insert(function);
      tables.push_back(
          {std::max(place - std::min(place, largest_table), host.region_at(place)->address),
           place + 1});
    }
  }
  if (tables.empty()) return;
  for (const std::uint64_t user : callers_.users_of(std::move(tables)))
    see_table_user(user, entries);
}

/// A call goes through a table that the function has indexed before, or that it is given.
void launcher_index::see_table_user(std::uint64_t function,
                                    const std::map<std::uint64_t, std::uint64_t>& entries) {
  const host_image& host = functions_.image();
  const trace& code = functions_.trace_of(function);
  const auto add_table = [&](const value& table, const call& made) {
    if (table.kind != form::address) return;
    const std::uint64_t size = host.size_of(table.number);
    for (auto entry = entries.lower_bound(table.number);
         entry != entries.end() && entry->first - table.number < (size != 0 ? size : largest_table);
         ++entry) {
      const bool is_sure =
          size != 0 || !table.exact || start_of_run(host, entry->first) <= table.number;
      if (is_sure) table_users_[entry->second].push_back({function, &made});
    }
  };
  for (const call& made : code.calls) {
    if (made.target != 0 && names_.meaning_of(made.target).what == role::unknown &&
        host.is_code(made.target) && made.arguments[0].kind == form::address) {
      add_table(made.arguments[0], made);
    }
  }
  for (const event& read : code.events) {
    if (read.what != event::kind::read || read.address.is(form::address)) continue;
    const sites_after later(code, read.site - 1);
    for (const call& made : code.calls) {
      // A kernel from a table is launched by CUDA's own call.
      if (!later.contains(made.site) ||
          (made.target != 0 && !names_.leads_to(made.target, role::launch, 1)))
        continue;
      code.for_each_choice(read.address, [&](const value& table) { add_table(table, made); });
    }
  }
}

const outcome_set& launcher_index::reached_by(const call& made) const {
  static const outcome_set nothing;
  const auto found = by_site_.find(made.site);
  return found != by_site_.end() ? found->second : nothing;
}

outcome_set launcher_index::through_objects(const call& made, int depth) {
  outcome_set all;
  if (by_offset_.empty() || made.set_aside) return all;
  if (made.table_offset) {
    const auto found = by_offset_.find(*made.table_offset);
    if (found == by_offset_.end()) return all;
    for (const std::uint64_t function : found->second)
      all.insert(by_function_[function].begin(), by_function_[function].end());
  }
  if (depth == 0 || !functions_.image().is_code(made.target) ||
      names_.meaning_of(made.target).what != role::unknown) {
    return all;
  }
  const auto [entry, is_new] = virtual_.try_emplace({made.target, depth});
  const std::vector<call>& inner = functions_.trace_of(made.target).calls;
  for (std::size_t i = 0; is_new && i < inner.size(); ++i)
    entry->second.merge(through_objects(inner[i], depth - 1));
  return entry->second;
}

}  // namespace cbank::binary::host
