#include "watch/model/ordering.hpp"

#include <algorithm>

namespace cbank::watch {

order clock::after(const stamp& earlier) const {
  const entry known = earlier.chain < chains_.size() ? chains_[earlier.chain] : entry{};
  if (known.surely >= earlier.tick) return order::ordered;
  return known.perhaps >= earlier.tick || earlier.gated ? order::uncertain : order::unordered;
}

void clock::join(const clock& other) {
  join_perhaps(other);
  for (std::size_t i = 0; i < other.chains_.size(); ++i) {
    chains_[i].surely = std::max(chains_[i].surely, other.chains_[i].surely);
    chains_[i].handshake = std::max(chains_[i].handshake, other.chains_[i].handshake);
  }
}

void clock::join_perhaps(const clock& other) {
  if (chains_.size() < other.chains_.size()) chains_.resize(other.chains_.size());
  for (std::size_t i = 0; i < other.chains_.size(); ++i) {
    chains_[i].perhaps = std::max(chains_[i].perhaps, other.chains_[i].perhaps);
  }
}

void clock::include(const stamp& work) {
  if (chains_.size() <= work.chain) chains_.resize(work.chain + 1);
  chains_[work.chain].surely = chains_[work.chain].perhaps = work.tick;
}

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

void ordering::apply(const events::host_wait& wait) {
  if (wait.on == scope::context) {
    learn(contexts_[wait.target].all, wait.uncertain);
  } else if (wait.on == scope::stream) {
    // A wait counts as an item of the stream, so on the legacy stream it covers the blocking ones.
    clock complete;
    enter(wait.target, complete);
    learn(complete, wait.uncertain);
  } else if (const auto marker = markers_.find(wait.target); marker != markers_.end()) {
    learn(marker->second, wait.uncertain);
  }
}

void ordering::learn(const clock& complete, bool uncertain) {
  if (uncertain) {
    host_.join_perhaps(complete);
  } else {
    host_.join(complete);
  }
}

bool ordering::awaits_handshake(const clock& now) const {
  for (std::size_t i = 0; i < now.chains_.size(); ++i) {
    if (host_.after({i, now.chains_[i].handshake}) != order::ordered) return true;
  }
  return false;
}

void ordering::enter(id stream, clock& now) {
  const stream_state& state = streams_[stream];
  const context_state& context = contexts_[state.context];
  now = state.last;
  now.join(host_);
  if (state.kind == stream_kind::legacy) {
    now.join(context.blocking);
  } else if (state.kind != stream_kind::non_blocking) {
    now.join(context.legacy);
  }
}

void ordering::leave(id stream, const clock& now) {
  stream_state& state = streams_[stream];
  context_state& context = contexts_[state.context];
  state.last = now;
  context.all.join(now);
  if (state.kind == stream_kind::legacy) {
    context.legacy = now;
  } else if (state.kind != stream_kind::non_blocking) {
    context.blocking.join(now);
  }
}

void ordering::synchronise(const operation& step, clock& now) {
  if (step.kind == action::record) {
    markers_[step.marker] = now;
  } else if (step.kind == action::wait) {
    // An event that was never recorded holds nothing back.
    const auto marker = markers_.find(step.marker);
    if (marker != markers_.end()) now.join(marker->second);
  } else if (step.kind == action::handshake) {
    host_.join_perhaps(now);
    for (const auto& [key, context] : contexts_) now.join_perhaps(context.all);
    const stamp gate = next_stamp(now);
    now.include(gate);
    now.chains_[gate.chain].handshake = gate.tick;
  }
}

stamp ordering::next_stamp(clock& now) {
  std::size_t chain = 0;
  while (chain < ends_.size() && now.after({chain, ends_[chain]}) != order::ordered) ++chain;
  if (chain == chain_limit) {
    chain = overflows_++ % chain_limit;
    now.include({chain, ends_[chain]});
  } else if (chain == ends_.size()) {
    ends_.push_back(0);
  }
  return {chain, ++ends_[chain], awaits_handshake(now)};
}

}  // namespace cbank::watch
