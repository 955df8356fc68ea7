// Each upload is carried up the call graph, a level at a time. It first looks for a function in
// which a launch of a reader can follow it, and then for an exported function. On the way it is
// dropped if a caller passes it a fixed value, or makes it happen once.
#include "binary/host/sequences.hpp"

#include <algorithm>

#include "binary/host/callers.hpp"
#include "binary/host/protection.hpp"

namespace cbank::binary::host {
namespace {

/// How many calls may lie between a function and its upload, its launch, and an exported function.
constexpr int levels_to_upload = 2;
constexpr int levels_to_launch = 3;
constexpr int levels_to_entry = 4;

struct lead {
  const upload_site* upload = nullptr;
  std::uint64_t function = 0;
  std::uint64_t site = 0;
  upload_source source = {};
  int levels_left = levels_to_upload;
  std::uint64_t stub = 0;  ///< 0 until a launch is found.
  std::uint64_t meeting = 0;
  protection held = protection::none;
};

class searcher {
 public:
  searcher(const reader_map& readers, tracer& functions, callees& names, const read_notice& notice)
      : readers_(readers), functions_(functions), names_(names), callers_(functions, notice) {
    for (const auto& [stand_in, stubs] : readers) stubs_.insert(stubs.begin(), stubs.end());
  }

  std::vector<sequence> run(std::vector<lead> leads) {
    while (!leads.empty()) {
      std::erase_if(leads, [this](lead& one) { return !advance(one); });
      std::set<std::uint64_t> wanted;
      for (const lead& one : leads) wanted.insert(one.function);
      callers_.search_for(wanted);
      std::vector<lead> next;
      for (const lead& one : leads) climb(one, next);
      leads = std::move(next);
    }
    return std::move(found_);
  }

 private:
  /// Looks at a lead's own function, and returns whether its callers are needed.
  bool advance(lead& one) {
    const trace& code = functions_.trace_of(one.function);
    const host_image& host = functions_.image();
    if (one.source.inputs == 0 || happens_once(code, one.site) ||
        std::ranges::binary_search(host.layout().constructors, one.function)) {
      return false;
    }
    std::uint64_t last = one.site;
    if (one.stub == 0) last = find_launch(one, code);
    if (one.stub == 0) return one.levels_left > 0;
    one.held = std::max(one.held, held_across(code, one.site, last, names_));
    if (one.held == protection::lease_or_bank) return false;
    const bool exported = host.is_exported(one.function);
    if (!exported && one.levels_left > 0) return true;
    found_.push_back({one.upload, one.stub, exported ? one.function : one.meeting, one.held});
    return false;
  }

  void climb(const lead& one, std::vector<lead>& into) {
    const std::vector<caller>& all = callers_.callers_of(one.function);
    // It is called through a pointer, as a virtual function or a binding to Python is.
    if (all.empty() && one.stub != 0)
      found_.push_back({one.upload, one.stub, one.meeting, one.held});
    for (const auto& [function, made] : all) {
      lead outer = one;
      outer.function = function;
      outer.site = made->site;
      outer.source = one.source.seen_from(*made, functions_.trace_of(function));
      --outer.levels_left;
      if (seen_.emplace(one.upload, made->site, one.meeting, outer.source.inputs, one.held).second)
        into.push_back(outer);
    }
  }

  /// Returns the site of the launch.
  std::uint64_t find_launch(lead& one, const trace& code) {
    const std::vector<std::uint64_t>& readers = readers_.at(one.upload->stand_in);
    const sites_after later(code, one.site);
    auto best = readers.end();
    std::uint64_t site = 0;
    for (const call& made : code.calls) {
      if (best == readers.begin() || !later.contains(made.site)) continue;
      const std::set<std::uint64_t> launched = launched_by(made, code, levels_to_launch);
      const auto reader = std::find_if(readers.begin(), best,
                                       [&](std::uint64_t stub) { return launched.contains(stub); });
      if (reader == best) continue;
      best = reader;
      site = made.site;
    }
    if (site == 0) return 0;
    one.stub = *best;
    one.meeting = one.function;
    one.levels_left = levels_to_entry;
    return site;
  }

  /// A stub that is called, or that is named on the way to a call, is taken to be launched.
  std::set<std::uint64_t> launched_by(const call& made, const trace& code, int levels) {
    std::set<std::uint64_t> launched;
    const auto add = [&](std::uint64_t address) {
      if (stubs_.contains(address)) launched.insert(address);
    };
    add(made.target);
    std::ranges::for_each(made.loaded, add);
    for (const value& given : made.arguments)
      code.for_each_choice(given, [&](const value& one) { add(one.number); });
    if (levels == 0 || stubs_.contains(made.target) ||
        names_.meaning_of(made.target).what != role::unknown)
      return launched;
    const auto [entry, is_new] = launched_.try_emplace({made.target, levels});
    const trace& callee = functions_.trace_of(made.target);
    for (std::size_t i = 0; is_new && i < callee.calls.size(); ++i) {
      entry->second.merge(launched_by(callee.calls[i], callee, levels - 1));
    }
    launched.insert(entry->second.begin(), entry->second.end());
    return launched;
  }

  const reader_map& readers_;
  tracer& functions_;
  callees& names_;
  caller_index callers_;
  std::unordered_set<std::uint64_t> stubs_;
  std::map<std::pair<std::uint64_t, int>, std::set<std::uint64_t>> launched_;
  std::set<std::tuple<const upload_site*, std::uint64_t, std::uint64_t, input_set, protection>>
      seen_;
  std::vector<sequence> found_;
};

}  // namespace

std::vector<sequence> find_sequences(std::span<const upload_site> uploads,
                                     const reader_map& readers, tracer& functions, callees& names,
                                     const read_notice& notice) {
  std::vector<lead> leads;
  for (const upload_site& one : uploads) {
    if (readers.contains(one.stand_in)) leads.push_back({&one, one.function, one.site, one.source});
  }
  return searcher(readers, functions, names, notice).run(std::move(leads));
}

}  // namespace cbank::binary::host
