// Happens-before for CUDA work, by vector clocks.
//
// Only accesses to variables, and handshakes, get a stamp. Stamps lie on chains, in which each
// follows the one before, and new work extends any chain whose end it already follows. A clock
// therefore has one entry for each piece of work that can be in flight at once, however many
// streams and graph nodes come and go.
//
// The host has one clock for all its threads. Their mutexes and joins cannot be seen, so what one
// thread has waited for is taken to be known to all: this can hide a race, but not invent one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "watch/events/events.hpp"
#include "watch/model/id_map.hpp"

namespace cbank::watch {

struct stamp {
  std::size_t chain = 0;
  std::uint64_t tick = 0;
  bool gated = false;  ///< The work follows a handshake, which may hold it back for later work.
};

enum class order { unordered, uncertain, ordered };

/// The work that something follows: surely, or perhaps through unmodelled synchronisation.
class clock {
 public:
  [[nodiscard]] order after(const stamp& earlier) const;
  void join(const clock& other);
  void include(const stamp& work);

 private:
  friend class ordering;

  struct entry {
    std::uint64_t surely = 0;
    std::uint64_t perhaps = 0;
    std::uint64_t handshake = 0;  ///< The latest one that it surely follows.
  };

  void join_perhaps(const clock& other);

  std::vector<entry> chains_;
};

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
  void apply(const events::host_wait& wait);

  /// Sets `now` to what the next item in a stream follows.
  void enter(id stream, clock& now);
  /// Makes later items in the stream follow `now`.
  void leave(id stream, const clock& now);
  /// Applies an operation's record, wait or handshake.
  void synchronise(const operation& step, clock& now);
  /// Stamps work that follows `now`. The caller includes the stamp once it has compared.
  stamp next_stamp(clock& now);

  [[nodiscard]] stream_kind kind_of(id stream) { return streams_[stream].kind; }
  [[nodiscard]] std::size_t chains() const { return ends_.size(); }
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

  void learn(const clock& complete, bool uncertain);
  [[nodiscard]] bool awaits_handshake(const clock& now) const;

  id_map<context_state> contexts_{"context"};
  id_map<stream_state> streams_{"stream"};
  std::unordered_map<id, clock> markers_;
  std::vector<std::uint64_t> ends_;  ///< The last tick of each chain.
  clock host_;
  std::size_t overflows_ = 0;
};

}  // namespace cbank::watch
