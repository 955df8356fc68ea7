#include "markov/simulate.hpp"

#include <algorithm>

#if CBANK_HAS_CUDA
#include "common/cuda.hpp"
#endif

namespace markov {
namespace {

/// Short enough for a block's 32-bit counts, and for a display's watchdog.
constexpr unsigned steps_per_launch = 500;

/// `where` is a stream or `cbank::host`, and nothing else here depends on which.
std::vector<tally> drive(const chain& learned, const plan& wanted, auto where, auto place_all,
                         auto advance_all) {
  cbank::batch(where)
      .set(first_edge, learned.first_edge)
      .set(edges, learned.edges)
      .set(positions, std::vector<unsigned char>(wanted.walkers))
      .set(visits, std::vector<tally>(byte_values))
      .set(settings.seed, wanted.seed)
      .commit();
  place_all();
  std::uint64_t first_step = 1;
  for (const bool counting : {false, true}) {
    for (unsigned left = counting ? wanted.steps : wanted.warm_up; left > 0;) {
      const unsigned steps = std::min(left, steps_per_launch);
      // Ordered on the stream between two launches, with no wait on the host.
      cbank::set(settings, {wanted.seed, first_step, steps, counting}, where);
      advance_all();
      first_step += steps;
      left -= steps;
    }
  }
  std::vector<tally> counted;
  cbank::get(visits, counted, where);
  return counted;
}

}  // namespace

std::vector<tally> simulate(const chain& learned, const plan& wanted,
                            [[maybe_unused]] bool on_gpu) {
#if CBANK_HAS_CUDA
  if (on_gpu) {
    const example::stream stream = example::make_stream();
    return drive(
        learned, wanted, stream.get(), [&] { launch_place(wanted.walkers, stream.get()); },
        [&] { launch_advance(wanted.walkers, stream.get()); });
  }
#endif
  return drive(
      learned, wanted, cbank::host,
      [&] {
        for (std::size_t walker = 0; walker < wanted.walkers; ++walker) place(walker);
      },
      [&] {
        for (std::size_t walker = 0; walker < wanted.walkers; ++walker) {
          advance(walker, [](unsigned byte) { ++cbank::value(visits)[byte]; });
        }
      });
}

}  // namespace markov
