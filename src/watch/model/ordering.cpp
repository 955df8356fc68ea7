#include "watch/model/ordering.hpp"

#include <algorithm>
#include <utility>

namespace cbank::watch {

void ordering::apply(const events::context_begin& context) { contexts_.add(context.context, {}); }

void ordering::apply(const events::context_end& context) {
  learn(contexts_[context.context].all, false);
  contexts_.erase(context.context);
}

void ordering::apply(const events::stream_begin& stream) {
  streams_.add(stream.stream, {.context = stream.context, .kind = stream.kind});
}

void ordering::apply(const events::stream_end& stream) { streams_.erase(stream.stream); }

void ordering::apply(const events::marker_end& marker) { markers_.erase(marker.marker); }

// A wait for the legacy stream covers the blocking streams. A wait for an idle blocking stream
// returns at once, whatever the legacy stream holds. Both are seen on an H100, not documented.
void ordering::find_covered(scope on, id target, clock& covered) {
  if (on == scope::context) {
    clock& all = contexts_[target].all;
    all.forget(host_);
    covered = all;
  } else if (on == scope::marker) {
    const auto marker = markers_.find(target);
    covered = marker != markers_.end() ? marker->second : clock{};
  } else if (kind_of(target) == stream_kind::legacy) {
    enter(target, covered);
  } else {
    covered = streams_[target].last;
  }
}

ordering::window* ordering::window_of(id thread) {
  const auto found = windows_.find(thread);
  return found != windows_.end() ? &found->second : nullptr;
}

void ordering::apply(const events::wait_begin& wait) {
  window& begun = windows_[wait.thread] = {wait.on, wait.target};
  find_covered(wait.on, wait.target, begun.covered);
  if (wait.on == scope::stream) enter(wait.target, begun.own_item);
}

void ordering::apply(const events::host_wait& wait) {
  const window* open = window_of(wait.thread);
  const bool began_earlier = open != nullptr && open->on == wait.on && open->target == wait.target;
  if (!began_earlier) find_covered(wait.on, wait.target, covered_);
  learn(began_earlier ? open->covered : covered_, wait.uncertain);
}

void ordering::learn(const clock& complete, bool uncertain) {
  for (const clock::entry& entry : complete.entries()) {
    progress& known = host_[entry.chain];
    known.perhaps = std::max(known.perhaps, entry.reached.perhaps);
    if (!uncertain) known.surely = std::max(known.surely, entry.reached.surely);
    chain_state& chain = chains_[entry.chain];
    if (known.surely == chain.end && !std::exchange(chain.listed, true))
      idle_.push_back(entry.chain);
  }
}

void ordering::enter(id stream, clock& now) {
  const stream_state& state = streams_[stream];
  now = state.last;
  if (state.kind != stream_kind::non_blocking) {
    context_state& context = contexts_[state.context];
    clock& implied = state.kind == stream_kind::legacy ? context.blocking : context.legacy;
    implied.forget(host_);
    now.join(implied);
  }
  now.forget(host_);
}

void ordering::leave(const origin& from, const clock& now) {
  stream_state& state = streams_[from.stream];
  context_state& context = contexts_[state.context];
  state.last = now;
  context.all.join(now);
  if (state.kind == stream_kind::legacy) {
    context.legacy = now;
  } else if (state.kind != stream_kind::non_blocking) {
    context.blocking.join(now);
  }
  if (window* open = window_of(from.thread)) open->covered.join(open->own_item);
}

// By CUDA's documentation, a record or a wait orders the legacy stream against the blocking ones,
// as any work does. On an H200, the recorded event does cover the other streams' work, but later
// work in the stream itself may not wait for it.
void ordering::pass(const events::submit& item, clock& now) {
  const stream_state& state = streams_[item.from.stream];
  enter(item.from.stream, covered_);
  now = state.last;
  now.forget(host_);
  if (state.kind == stream_kind::legacy) now.join_perhaps(covered_);
  synchronise(item.step, item.step.kind == action::wait ? now : covered_);
  leave(item.from, now);
}

void ordering::synchronise(const operation& step, clock& now) {
  if (step.kind == action::record) {
    markers_[step.marker] = now;
  } else if (step.kind == action::extend) {
    markers_[step.marker].join_perhaps(now);
  } else if (step.kind == action::wait) {
    // An event that was never recorded holds nothing back.
    const auto marker = markers_.find(step.marker);
    if (marker != markers_.end()) now.join(marker->second);
  } else if (step.kind == action::handshake) {
    learn(now, true);
    for (const auto& [key, context] : contexts_) now.join_perhaps(context.all);
    now.include(next_stamp(now, 0), true);
  }
}

std::size_t ordering::chain_after(const clock& earlier, clock& now) {
  for (const clock::entry& entry : earlier.entries()) {
    if (entry.reached.surely == chains_[entry.chain].end) return entry.chain;
  }
  while (!idle_.empty()) {
    const std::size_t chain = idle_.back();
    idle_.pop_back();
    chains_[chain].listed = false;
    if (host_[chain].surely == chains_[chain].end) return chain;
  }
  if (chains_.size() < chain_limit) {
    chains_.emplace_back();
    host_.emplace_back();
    return chains_.size() - 1;
  }
  const std::size_t chain = overflows_++ % chain_limit;
  now.include({chain, chains_[chain].end});
  return chain;
}

stamp ordering::next_stamp(clock& now, id thread) {
  // A blocking copy must not share a chain with what was queued while it waited.
  window* open = window_of(thread);
  const std::size_t chain = chain_after(open != nullptr ? open->own_item : now, now);
  const bool gated = std::ranges::any_of(now.entries(), [&](const clock::entry& entry) {
    return entry.handshake > host_[entry.chain].surely;
  });
  const stamp fresh{chain, ++chains_[chain].end, gated};
  if (open != nullptr) open->own_item.include(fresh);
  return fresh;
}

}  // namespace cbank::watch
