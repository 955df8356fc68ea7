// Random programs, judged by the analysis and by a brute-force closure of CUDA's ordering rules.
#include <bitset>
#include <map>
#include <random>
#include <set>

#include "story.hpp"

namespace cbank::watch {
namespace {

using ancestors = std::bitset<1024>;
using site_pair = std::pair<std::uint64_t, std::uint64_t>;

/// Every item of work, with everything that it follows.
class brute_force {
 public:
  struct item {
    id stream;
    std::uint64_t line;
    ancestors follows;
    bool writes = false;
    byte_range bytes = {};
  };

  std::map<id, stream_kind> kinds;
  std::vector<item> items;
  ancestors complete;
  std::map<id, ancestors> markers;

  [[nodiscard]] ancestors through(std::size_t index) const {
    return ancestors(items[index].follows).set(index);
  }

  [[nodiscard]] ancestors queued_in(id stream) const {
    ancestors all;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (items[i].stream == stream) all |= through(i);
    }
    return all;
  }

  /// What new work in a stream waits for, apart from what the host has seen complete.
  [[nodiscard]] ancestors queued_before(id stream) const {
    ancestors all = queued_in(stream);
    for (const auto& [other, kind] : kinds) {
      const auto [low, high] = std::minmax(kinds.at(stream), kind);
      if (high == stream_kind::legacy && low != stream_kind::non_blocking) all |= queued_in(other);
    }
    return all;
  }

  std::size_t add(id stream, std::uint64_t line, ancestors follows, const operation& step,
                  byte_range bytes) {
    if (step.kind == action::wait) follows |= markers[step.marker];
    items.push_back({stream, line, follows, !step.writes.empty(), bytes});
    if (step.kind == action::record) markers[step.marker] = through(items.size() - 1);
    return items.size() - 1;
  }

  [[nodiscard]] std::set<site_pair> races() const {
    std::set<site_pair> found;
    for (std::size_t j = 0; j < items.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        if ((items[i].writes || items[j].writes) && items[i].bytes.overlaps(items[j].bytes) &&
            !items[j].follows[i]) {
          found.emplace(items[i].line, items[j].line);
        }
      }
    }
    return found;
  }
};

class random_program : public story {
 public:
  explicit random_program(unsigned seed) : random_(seed), patience_(seed % 6) {
    model_.kinds = {{legacy, stream_kind::legacy},
                    {blocking, stream_kind::blocking},
                    {a, stream_kind::non_blocking},
                    {b, stream_kind::non_blocking}};
    open_ = {legacy, blocking, a, b};
    for (std::uint64_t begin = 0; begin < whole.end; begin += 4) {
      const byte_range bytes{begin, begin + 4};
      kernels_.emplace_back(kernel_for(gain, {.read = certainty::definite, .fixed = {bytes}}),
                            bytes);
    }
    for (id key = 1; key <= 2; ++key) define_graph(key);
    for (std::uint64_t line = 1; line <= 80; ++line) take_step(line);
  }

  /// Every reported pair must race, and every call that races with an earlier one be reported.
  void compare(std::size_t& racy_calls) {
    findings();
    const std::set<site_pair> expected = model_.races();
    std::set<std::uint64_t> reported;
    for (const report::finding& found : results.findings) {
      if (found.rule != report::rule_id::race) continue;
      const auto line = [&](std::size_t row) {
        return std::stoull(found.evidence[row][3].substr(sizeof "main.cu"));
      };
      EXPECT_TRUE(expected.contains({line(0), line(1)})) << line(0) << " and " << line(1);
      reported.insert(line(1));
    }
    std::set<std::uint64_t> racy;
    for (const auto& [earlier, later] : expected) racy.insert(later);
    EXPECT_EQ(reported, racy);
    racy_calls += racy.size();
  }

 private:
  struct graph {
    std::vector<graph_node> nodes;
    std::vector<byte_range> bytes;
    ancestors launched;
  };

  // NOLINTNEXTLINE(readability-identifier-naming): GoogleTest's name.
  void TestBody() override {}

  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

  std::pair<operation, byte_range> random_step() {
    switch (below(6)) {
      case 0: {
        const std::uint64_t begin = below(whole.end);
        const byte_range bytes{begin, begin + 1 + below(whole.end - begin)};
        return {{.writes = {{gain, bytes}}}, bytes};
      }
      case 1:
      case 2: {
        const auto [kernel, bytes] = kernels_[below(kernels_.size())];
        return {{.kernel = kernel}, bytes};
      }
      case 3: return {{.kind = action::record, .marker = 1 + below(3)}, {}};
      case 4: return {{.kind = action::wait, .marker = 1 + below(3)}, {}};
      default: return {};
    }
  }

  void define_graph(id key) {
    graph& made = graphs_[key];
    for (std::uint64_t i = 0, count = 1 + below(5); i < count; ++i) {
      const auto [step, bytes] = random_step();
      made.nodes.push_back({.step = step});
      made.bytes.push_back(bytes);
      for (std::uint64_t earlier = 0; earlier < i; ++earlier) {
        if (below(3) != 0) made.nodes.back().after.push_back(earlier);
      }
    }
    tell(events::graph_begin{key, made.nodes});
  }

  void launch_graph(id stream, std::uint64_t line, id key) {
    graph& launched = graphs_[key];
    tell(events::graph_launch{{thread, stream, site}, key});
    const ancestors start = model_.queued_before(stream) | model_.complete | launched.launched;
    const std::size_t first = model_.items.size();
    for (std::size_t i = 0; i < launched.nodes.size(); ++i) {
      ancestors follows = start;
      for (const auto earlier : launched.nodes[i].after) follows |= model_.through(first + earlier);
      launched.launched |= model_.through(
          model_.add(stream, line, follows, launched.nodes[i].step, launched.bytes[i]));
    }
  }

  void wait(id stream) {
    const auto on = static_cast<scope>(below(3));
    const id marker = 1 + below(3);
    if (on == scope::stream) {
      tell(events::host_wait{on, stream});
      model_.complete |= stream == legacy ? model_.queued_before(stream) : model_.queued_in(stream);
    } else if (on == scope::marker) {
      tell(events::host_wait{on, marker});
      model_.complete |= model_.markers[marker];
    } else {
      wait_for_all();
      for (std::size_t i = 0; i < model_.items.size(); ++i) model_.complete.set(i);
    }
  }

  void take_step(std::uint64_t line) {
    site = site_at(line);
    id& stream = open_[below(open_.size())];
    if (below(6) < patience_ && below(2) == 0) {
      wait(stream);
    } else if (below(8) == 0) {
      launch_graph(stream, line, 1 + below(2));
    } else if (stream != legacy && below(12) == 0) {
      tell(events::stream_end{stream});
      stream = 100 + line;
      model_.kinds[stream] = static_cast<stream_kind>(below(3));
      tell(events::stream_begin{stream, context, model_.kinds[stream]});
    } else {
      const auto [step, bytes] = random_step();
      submit(stream, step);
      const ancestors before = model_.queued_before(stream);
      const ancestors own = step.kind == action::work ? before : model_.queued_in(stream);
      model_.add(stream, line, own | model_.complete, step, bytes);
      if (step.kind == action::record) model_.markers[step.marker] |= before;
    }
  }

  std::mt19937_64 random_;
  unsigned patience_;  ///< How often the host waits.
  brute_force model_;
  std::vector<id> open_;
  std::vector<std::pair<id, byte_range>> kernels_;
  std::map<id, graph> graphs_;
};

TEST(ordering_property, races_are_those_of_a_brute_force_closure) {
  constexpr unsigned programs = 1500;
  std::size_t racy_calls = 0;
  for (unsigned seed = 1; seed <= programs && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    random_program(seed).compare(racy_calls);
  }
  // Both verdicts must be common, or the comparison shows little.
  EXPECT_GT(racy_calls, programs * 5);
  EXPECT_LT(racy_calls, programs * 25);
}

TEST(byte_map_property, holds_what_an_array_would) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  const auto range = [&] {
    const std::uint64_t begin = random() % 32;
    return byte_range{begin, begin + 1 + (random() % (32 - begin))};
  };
  for (int round = 0; round < 500; ++round) {
    byte_map<int> map;
    std::vector<int> array(32);
    for (int value = 1; value < 8; ++value) {
      const byte_range written = range();
      map.assign(written, value);
      std::fill_n(&array[written.begin], written.size(), value);

      const byte_range asked = range();
      std::vector<int> seen(32);
      std::vector<int> expected(32);
      map.for_each(asked, [&](byte_range part, int held) {
        std::fill_n(&seen[part.begin], part.size(), held);
      });
      std::copy_n(&array[asked.begin], asked.size(), &expected[asked.begin]);
      ASSERT_EQ(seen, expected);
    }
  }
}

}  // namespace
}  // namespace cbank::watch
