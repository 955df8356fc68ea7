#include "binary/host/calls/chains.hpp"

#include <algorithm>
#include <utility>

namespace cbank::binary::host {

void upload_chain::add(const upload_site& upload) {
  if (!note_site(upload.function, upload.site, true)) return;
  upload_state& left = links_[upload.function].uploads[upload.site];
  left = std::max(left, upload.leaves);
}

bool upload_chain::is_use(const call& made) const {
  return std::ranges::any_of(launchers_.reached_by(made),
                             [&](std::uint64_t outcome) { return uses_.contains(outcome); });
}

bool upload_chain::note_site(std::uint64_t function, std::uint64_t site, bool is_unused) {
  constexpr std::size_t most_effort = 1'000'000;
  const trace& code = functions_.trace_of(function);
  if (!has(function)) {
    spent_[function] += code.calls.size();
    if (spent_[function] > most_effort) return false;
  }
  const sites_after later(code, site);
  const bool has_later_use = std::ranges::any_of(
      code.calls, [&](const call& made) { return later.contains(made.site) && is_use(made); });
  const auto [entry, is_new] = links_.try_emplace(function);
  link& chain_link = entry->second;
  chain_link.has_later_use |= has_later_use;
  chain_link.is_before_use |= is_unused;
  const bool passes_unused = is_unused && !has_later_use;
  if (is_new || (passes_unused && !chain_link.passes_unused)) frontier_.insert(function);
  chain_link.passes_unused |= passes_unused;
  return true;
}

void upload_chain::climb(const caller_index& callers) {
  for (const std::uint64_t callee : std::exchange(frontier_, {})) {
    for (const auto& [function, made] : callers.ways_to(callee).calls) {
      if (note_site(function, made->site, links_.at(callee).passes_unused))
        links_[function].callees[made->site] = callee;
    }
  }
}

const upload_flow* upload_chain::flow_in(std::uint64_t function) {
  const auto found = links_.find(function);
  if (found == links_.end()) return nullptr;
  link& chain_link = found->second;
  if (!chain_link.flow && !std::exchange(chain_link.is_under_way, true)) {
    const trace& code = functions_.trace_of(function);
    const bool is_binding = chain_link.uploads.empty() && names_.is_binding(code);
    for (const auto& [site, callee] : chain_link.callees) {
      const upload_flow* const inner = flow_in(callee);  // Null in a recursion.
      chain_link.uploads.try_emplace(site,
                                     inner != nullptr ? inner->at_return() : upload_state::skipped);
    }
    chain_link.flow.emplace(
        code, chain_link.uploads, names_,
        flow_options{.is_past_launch = !chain_link.is_before_use, .is_binding = is_binding});
  }
  return chain_link.flow ? &*chain_link.flow : nullptr;
}

bool upload_chain::has_cached_upload() {
  return std::ranges::any_of(links_, [&](auto& entry) {
    if (!entry.second.is_before_use) return false;
    const upload_flow& flow = *flow_in(entry.first);
    if (!entry.second.has_later_use) return flow.at_return() == upload_state::cached;
    return std::ranges::any_of(functions_.trace_of(entry.first).calls, [&](const call& made) {
      return flow.before(made) == upload_state::cached && is_use(made);
    });
  });
}

/// Whether only calls after an upload lead to the function. No other binary calls a kernel's stub
/// without the library's own set-up.
bool upload_chain::runs_only_after_upload(std::uint64_t tail_callee,
                                          const std::set<std::uint64_t>& sure_sites,
                                          caller_index& callers) const {
  callers.search_for({tail_callee});
  const ways_in& ways = callers.ways_to(tail_callee);
  bool is_stub = uses_.contains(tail_callee);
  for (const caller& way : ways.calls) {
    if (sure_sites.contains(way.made->site)) continue;
    if (!uses_.contains(way.function) || way.function == tail_callee ||
        !runs_only_after_upload(way.function, sure_sites, callers))
      return false;
    is_stub = true;
  }
  return is_stub || (!functions_.image().is_exported(tail_callee) && ways.mentions.empty() &&
                     ways.places.empty());
}

upload_reach upload_chain::reach(caller_index& callers) {
  const host_image& host = functions_.image();
  upload_reach found;
  std::set<std::uint64_t> sure_sites;
  std::set<std::uint64_t> tail_callees;
  bool has_sure_use = false;
  // A tail call leaves no frame of the function that makes it.
  const auto add = [&](std::uint64_t function, const upload_flow& flow) {
    const std::vector<call>& calls = functions_.trace_of(function).calls;
    // A future that is ready needs no wait, and the compiler may give that path a launch of its
    // own.
    if (std::ranges::any_of(calls, [&](const call& made) {
          return flow.before(made) == upload_state::waited && is_use(made);
        })) {
      return false;
    }
    flow.add_calls_after_upload(found.calls);
    std::set<bool> tail_calls_are_sure;
    for (const call& made : calls) {
      const bool is_sure = flow.before(made) == upload_state::done;
      const bool is_new = is_sure && sure_sites.insert(made.site).second;
      has_sure_use = has_sure_use ||
                     (is_sure && (is_use(made) || !launchers_.perhaps_reached_by(made).empty()));
      if (!made.is_jump || made.set_aside || !is_use(made)) continue;
      tail_calls_are_sure.insert(is_sure);
      if (is_new && host.is_code(made.target)) tail_callees.insert(made.target);
    }
    return tail_calls_are_sure == std::set{true};
  };
  for (const auto& [function, chain_link] : links_) {
    if ((chain_link.has_later_use || chain_link.is_before_use) && add(function, *flow_in(function)))
      found.tail_callers.emplace_back(function, function + host.function_at(function).code.size());
  }
  const upload_map nothing;
  while (!tail_callees.empty()) {
    const std::uint64_t tail_callee = tail_callees.extract(tail_callees.begin()).value();
    if (runs_only_after_upload(tail_callee, sure_sites, callers))
      add(tail_callee,
          upload_flow(functions_.trace_of(tail_callee), nothing, names_, {upload_state::done}));
  }
  std::ranges::sort(found.calls);
  return has_sure_use ? found : upload_reach{};
}

}  // namespace cbank::binary::host
