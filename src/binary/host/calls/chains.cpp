#include "binary/host/calls/chains.hpp"

#include <algorithm>

namespace cbank::binary::host {

void upload_chain::add(const upload_site& upload) {
  upload_state& left = links_[upload.function].uploads[upload.site];
  left = std::max(left, upload.leaves);
  note_site(upload.function, upload.site);
}

void upload_chain::note_site(std::uint64_t function, std::uint64_t site) {
  const trace& code = functions_.trace_of(function);
  const sites_after later(code, site);
  const bool is_met = std::ranges::any_of(code.calls, [&](const call& made) {
    return std::ranges::any_of(launchers_.reached_by(made),
                               [&](std::uint64_t outcome) { return ends_.contains(outcome); }) &&
           later.contains(made.site);
  });
  if (!is_met && !std::exchange(links_[function].has_climbed, true)) frontier_.insert(function);
}

void upload_chain::climb(const caller_index& callers) {
  for (const std::uint64_t callee : std::exchange(frontier_, {})) {
    for (const auto& [function, made] : callers.ways_to(callee).calls) {
      links_[function].callees[made->site] = callee;
      note_site(function, made->site);
    }
  }
}

const upload_flow* upload_chain::flow_in(std::uint64_t function) {
  const auto found = links_.find(function);
  if (found == links_.end()) return nullptr;
  link& own = found->second;
  if (!own.flow && !std::exchange(own.is_under_way, true)) {
    for (const auto& [site, callee] : own.callees) {
      const upload_flow* const inner = flow_in(callee);  // Null in a recursion.
      own.uploads.try_emplace(site, inner != nullptr ? inner->at_return() : upload_state::skipped);
    }
    own.flow.emplace(functions_.trace_of(function), own.uploads, names_);
  }
  return own.flow ? &*own.flow : nullptr;
}

bool upload_chain::has_cached_upload() {
  return std::ranges::any_of(links_, [&](auto& entry) {
    const upload_flow& flow = *flow_in(entry.first);
    if (entry.second.has_climbed) return flow.at_return() == upload_state::cached;
    return std::ranges::any_of(functions_.trace_of(entry.first).calls, [&](const call& made) {
      return flow.before(made) == upload_state::cached && !launchers_.reached_by(made).empty();
    });
  });
}

std::vector<call_extent> upload_chain::calls_after_upload(caller_index& callers) {
  const host_image& host = functions_.image();
  std::vector<call_extent> all;
  // A tail call leaves no frame of its caller's. Its target takes over, if nothing else leads there.
  std::set<std::uint64_t> sure_sites;
  std::set<std::uint64_t> heirs;
  const auto add = [&](std::uint64_t function, const upload_flow& flow) {
    flow.add_calls_after_upload(all);
    for (const call& made : functions_.trace_of(function).calls) {
      if (flow.before(made) != upload_state::done || !sure_sites.insert(made.site).second) continue;
      if (made.is_jump && !made.set_aside && !launchers_.reached_by(made).empty() &&
          host.is_code(made.target) && !host.is_exported(made.target)) {
        heirs.insert(made.target);
      }
    }
  };
  for (const auto& [function, own] : links_) add(function, *flow_in(function));
  const upload_map nothing;
  while (!heirs.empty()) {
    callers.search_for(heirs);
    for (const std::uint64_t heir : std::exchange(heirs, {})) {
      const ways_in& ways = callers.ways_to(heir);
      if (ways.mentions.empty() && ways.places.empty() &&
          std::ranges::all_of(ways.calls, [&](auto way) { return sure_sites.contains(way.made->site); })) {
        add(heir, upload_flow(functions_.trace_of(heir), nothing, names_, upload_state::done));
      }
    }
  }
  std::ranges::sort(all);
  return all;
}

}  // namespace cbank::binary::host
