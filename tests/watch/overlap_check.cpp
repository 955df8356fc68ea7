// Holds the ordering model against the GPU: no two kernels of programs/overlaps.cu that the model
// calls ordered may have overlapped.
//
//   watch_overlap_check TRACE TIMES
#include <fstream>
#include <map>

#include "watch/analysis/process_analysis.hpp"
#include "watch/events/event_json.hpp"

namespace cbank::watch {
namespace {

struct interval {
  long long start = 0;
  long long end = 0;
};

class overlap_rule final : public rule {
 public:
  explicit overlap_rule(std::istream& lines) {
    std::pair<unsigned, unsigned> key;
    for (interval ran; lines >> key.first >> key.second >> ran.start >> ran.end;) times_[key] = ran;
  }

  void on_use(const access& launch, const kernel_use& /*use*/) override {
    const std::string& name = launch.who.launched->name;
    if (name.starts_with("next_program")) {
      ++seed_;
      earlier_.clear();
      return;
    }
    const auto number = static_cast<unsigned>(std::stoul(name.substr(name.find('<') + 1)));
    const interval own = times_.at({seed_, number});
    for (const auto& [other, when] : earlier_) {
      const bool overtook = own.start < times_.at({seed_, other}).end;
      const bool is_ordered = launch.follows.after(when) == order::ordered;
      ++pairs_[{is_ordered, overtook}];
      if (is_ordered && overtook)
        fmt::print("seed {}: kernel {} did not wait for kernel {}\n", seed_, number, other);
    }
    earlier_.emplace(number, launch.when);
  }

  /// The comparison shows little unless both verdicts, and real overlaps, are common.
  bool holds() {
    const auto count = [&](bool is_ordered, bool overtook) {
      return pairs_[{is_ordered, overtook}];
    };
    fmt::print(
        "{} programs: {} pairs ordered, of which {} overlapped; {} not ordered, of which {} "
        "overlapped\n",
        seed_, count(true, false) + count(true, true), count(true, true),
        count(false, false) + count(false, true), count(false, true));
    return count(true, true) == 0 && count(true, false) > 20 * seed_ &&
           count(false, true) > 3 * seed_;
  }

 private:
  std::map<std::pair<unsigned, unsigned>, interval> times_;  ///< By seed and kernel.
  std::map<unsigned, stamp> earlier_;
  std::map<std::pair<bool, bool>, unsigned> pairs_;
  unsigned seed_ = 0;
};

template <class Event, class... Others>
concept one_of = (std::is_same_v<Event, Others> || ...);

}  // namespace
}  // namespace cbank::watch

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test, as it should.
int main(int argc, char** argv) {
  using namespace cbank::watch;
  if (argc != 3) return EXIT_FAILURE;
  std::ifstream trace(argv[1]);
  std::ifstream times(argv[2]);
  overlap_rule overlaps(times);
  finding_log log;
  totals seen;
  process_analysis analysis(log, seen);
  analysis.add_rule(overlaps);
  std::string line;
  for (std::getline(trace, line); std::getline(trace, line);) {
    std::visit(
        [&]<class Event>(const Event& next) {
          using namespace events;
          if constexpr (!one_of<Event, process_begin, process_end, failure, lost_process,
                                binary_evidence, run_end>)
            analysis.apply(next);
        },
        from_line(line).second);
  }
  return overlaps.holds() ? EXIT_SUCCESS : EXIT_FAILURE;
}
