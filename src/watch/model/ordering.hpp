// Happens-before for CUDA work: which streams, events and host waits order what.
//
// New work extends any chain whose end it already follows. So there is one chain for each piece of
// work that can be in flight at once, however many streams and graph nodes come and go.
//
// The host has one clock for all its threads. Their mutexes and joins cannot be seen, so what one
// thread has waited for is taken to be known to all: this can hide a race, but not invent one.
#pragma once

#include <unordered_map>
#include <vector>

#include "watch/events/events.hpp"
#include "watch/model/clock.hpp"
#include "watch/model/id_map.hpp"

namespace cbank::watch {

/// The streams, events and host waits of one process.
class ordering {
 public:
  /// Past this many chains, work is taken to follow the work of an old chain.
  static constexpr std::size_t chain_limit = 1024;

  void apply(const events::context_begin& context);
  void apply(const events::context_end& context);
  void apply(const events::stream_begin& stream);
  void apply(const events::stream_end& stream);
  void apply(const events::marker_end& marker);
  void apply(const events::wait_begin& wait);
  void apply(const events::host_wait& wait);
  void apply(const events::wait_end& wait) { windows_.erase(wait.thread); }

  /// Sets `now` to what the next item in a stream follows.
  void enter(id stream, clock& now);
  /// Makes later items in the stream follow `now`.
  void leave(const origin& from, const clock& now);
  /// Applies a stream's record or wait, with `now` as scratch space.
  void pass(const events::submit& item, clock& now);
  /// Applies an operation's record, wait or handshake.
  void synchronise(const operation& step, clock& now);
  /// Stamps a thread's work that follows `now`. The caller adds the stamp to `now` after it has
  /// checked the work for races.
  stamp next_stamp(clock& now, id thread);

  [[nodiscard]] position at(const clock& now) const { return {now, host_}; }
  [[nodiscard]] const host_clock& host() const { return host_; }
  [[nodiscard]] stream_kind kind_of(id stream) { return streams_[stream].kind; }
  [[nodiscard]] id context_of(id stream) { return streams_[stream].context; }
  [[nodiscard]] bool overflowed() const { return overflows_ > 0; }

 private:
  struct context_state {
    clock legacy = {};
    clock blocking = {};  ///< All streams that order against the legacy stream.
    clock all = {};
  };
  struct stream_state {
    id context = 0;
    stream_kind kind = stream_kind::non_blocking;
    clock last = {};
  };
  struct chain_state {
    std::uint64_t end = 0;
    bool listed = false;  ///< It is in `idle_`.
  };
  /// What there was to wait for when a call began.
  struct window {
    scope on = scope::stream;
    id target = 0;
    clock covered = {};
    clock own_item = {};  ///< What the call's own copy follows, if it makes one.
  };

  void find_covered(scope on, id target, clock& covered);
  void learn(const clock& complete, bool uncertain);
  std::size_t chain_after(const clock& earlier, clock& now);
  window* window_of(id thread);

  id_map<context_state> contexts_{"context"};
  id_map<stream_state> streams_{"stream"};
  std::unordered_map<id, clock> markers_;
  std::unordered_map<id, window> windows_;  ///< By thread.
  std::vector<chain_state> chains_;
  std::vector<std::size_t> idle_;  ///< Chains whose end the host has seen, unless they have grown.
  host_clock host_;
  clock covered_;  ///< Kept, so that a wait or a record allocates nothing.
  std::size_t overflows_ = 0;
};

}  // namespace cbank::watch
