// A forward data-flow analysis. A branch whose one side is less sure to upload than the other marks
// that side with what its condition depends on. The side after a failed call of CUDA does not
// count: code that checks each upload would otherwise never be sure of the second.
#include "binary/host/calls/upload_flow.hpp"

#include <algorithm>

namespace cbank::binary::host {
namespace {

constexpr std::uint64_t longest_call_instruction = 9;

bool changes_a_table(const trace& code, callees& names) {
  const auto is_table = [](const value& to) { return to.kind == form::address && !to.exact; };
  return std::ranges::any_of(code.events,
                             [&](const event& access) {
                               return access.what == event::kind::write && is_table(access.address);
                             }) ||
         std::ranges::any_of(code.calls, [&](const call& made) {
           return is_table(made.arguments[0]) &&
                  names.meaning_of(made.target).what == role::host_copy;
         });
}

}  // namespace

upload_flow::upload_flow(const trace& code, const upload_map& uploads, callees& names,
                         flow_options options)
    : code_(code), uploads_(uploads), names_(names), options_(options), before_(code.calls.size()) {
  if (code.blocks.empty()) return;
  rank_blocks();
  std::vector<upload_state> entries(code.blocks.size());
  entries[0] = options.at_entry;
  for (std::set<std::uint32_t> due{0}; !due.empty();) {
    const std::uint32_t block = due.extract(due.begin()).value();
    const upload_state left = run(block, entries[block]);
    for (const std::uint32_t next : code.blocks[block].next) {
      const upload_state given = along(block, next, left);
      if (given <= entries[next]) continue;
      entries[next] = given;
      due.insert(next);
    }
  }
}

upload_state upload_flow::skipped_by(input_set condition) const {
  const bool is_cache = (condition & static_inputs) != 0 ||
                        ((condition & other_inputs) != 0 && changes_a_table(code_, names_));
  return is_cache && !options_.is_binding ? upload_state::cached : upload_state::skipped;
}

std::span<const call> upload_flow::calls_in(std::uint32_t block) const {
  const auto from = [&](std::uint32_t first) {
    return first == code_.blocks.size()
               ? code_.calls.end()
               : std::ranges::lower_bound(code_.calls, code_.blocks[first].begin, {}, &call::site);
  };
  return {from(block), from(block + 1)};
}

void upload_flow::rank_blocks() {
  prospects_.resize(code_.blocks.size());
  finished_.resize(code_.blocks.size());
  std::vector<bool> seen(code_.blocks.size());
  std::uint32_t count = 0;
  seen[0] = true;
  for (std::vector<std::pair<std::uint32_t, std::size_t>> path{{0, 0}}; !path.empty();) {
    const std::uint32_t block = path.back().first;
    const std::vector<std::uint32_t>& next = code_.blocks[block].next;
    if (path.back().second < next.size()) {
      const std::uint32_t to = next[path.back().second++];
      if (!seen[to]) path.emplace_back(to, 0);
      seen[to] = true;
      continue;
    }
    path.pop_back();
    std::set<prospect> onward;
    for (const std::uint32_t to : next) {
      if (finished_[to] != 0) onward.insert(prospects_[to]);
    }
    finished_[block] = ++count;
    const bool uploads = std::ranges::any_of(
        calls_in(block), [&](const call& made) { return uploads_.contains(made.site); });
    prospects_[block] = uploads              ? prospect::surely
                        : onward.empty()     ? prospect::never
                        : onward.size() == 1 ? *onward.begin()
                                             : prospect::perhaps;
  }
}

upload_state upload_flow::along(std::uint32_t from, std::uint32_t to, upload_state now) const {
  const auto goes_on = [&](std::uint32_t next) { return finished_[next] < finished_[from]; };
  const bool is_worse =
      goes_on(to) && std::ranges::any_of(code_.blocks[from].next, [&](std::uint32_t other) {
        return goes_on(other) && prospects_[other] > prospects_[to];
      });
  if (now <= upload_state::done || !is_worse) return now;
  const input_set condition = code_.blocks[from].condition.inputs;
  if (condition == status_inputs)
    return prospects_[to] == prospect::never ? upload_state::unreached : now;
  return std::max(now, skipped_by(condition));
}

upload_state upload_flow::after(const call& made, upload_state now, input_set condition) {
  if (const auto found = uploads_.find(made.site); found != uploads_.end()) {
    // The callee may wait before it uploads, or after.
    if (now == upload_state::done && found->second != upload_state::done &&
        names_.may_wait(code_, made)) {
      return upload_state::waited;
    }
    if (now == upload_state::done) return now;
    if (made.set_aside) return std::max({now, found->second, skipped_by(condition)});
    return found->second == upload_state::done ? upload_state::done : std::max(now, found->second);
  }
  if (!made.set_aside && names_.never_returns(made.target)) return upload_state::unreached;
  if (now != upload_state::done || made.set_aside) return now;
  const bool waits = (options_.is_past_launch && made.target == 0) || names_.may_wait(code_, made);
  return waits ? upload_state::waited : now;
}

upload_state upload_flow::run(std::uint32_t block, upload_state now) {
  if (now == upload_state::done && code_.blocks[block].spins) now = upload_state::waited;
  for (const call& made : calls_in(block)) {
    if (now == upload_state::unreached) return now;
    const upload_state left = after(made, now, code_.blocks[block].condition.inputs);
    // What a callee launches after its wait is no longer this call's own.
    upload_state& known = before_[static_cast<std::size_t>(&made - code_.calls.data())];
    known = std::max(known, now == upload_state::done ? std::max(now, left) : now);
    if (made.is_jump && !made.set_aside) {
      at_return_ = std::max(at_return_, left);
    } else {
      now = left;
    }
  }
  const auto first =
      std::ranges::lower_bound(code_.events, code_.blocks[block].begin, {}, &event::site);
  for (auto next = first; next != code_.events.end() && code_.block_at(next->site) == block;
       ++next) {
    if (next->what == event::kind::result) at_return_ = std::max(at_return_, now);
  }
  return now;
}

upload_state upload_flow::at_return() const {
  // Code that was not understood may hold any branch.
  const bool is_done = at_return_ == upload_state::done && code_.complete;
  return is_done ? at_return_ : std::max(at_return_, upload_state::skipped);
}

void upload_flow::add_calls_after_upload(std::vector<code_extent>& into) const {
  for (std::size_t i = 0; i < before_.size() && code_.complete; ++i) {
    if (before_[i] != upload_state::done || code_.calls[i].is_jump) continue;
    const std::uint64_t site = code_.calls[i].site;
    const std::uint64_t next = i + 1 < before_.size() ? code_.calls[i + 1].site : ~std::uint64_t{0};
    into.emplace_back(site, std::min(next, site + longest_call_instruction));
  }
}

}  // namespace cbank::binary::host
