#pragma once

// What a walker does, for the host and the device.

#include <cbank/cbank.hpp>

#include <cstdint>

namespace markov {

constexpr unsigned byte_values = 256;
using tally = unsigned long long;

/// One way out of a byte. It is taken if a 32-bit draw is at most `limit`, and above the last
/// one's.
struct edge {
  std::uint32_t limit;
  std::uint32_t next;
};

struct launch_settings {
  std::uint64_t seed;
  std::uint64_t first_step;
  unsigned steps;
  bool counting;
};

/// Byte `b` leaves through `edges[first_edge[b]]` up to `edges[first_edge[b + 1]]`.
CBANK_TABLE(unsigned, first_edge);
CBANK_TABLE(edge, edges);
CBANK_CONSTANT(launch_settings, settings);
CBANK_BUFFER(unsigned char, positions);
CBANK_BUFFER(tally, visits);

/// SplitMix64's output function.
CBANK_HOST_DEVICE inline std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ x >> 30U) * 0xBF58476D1CE4E5B9U;
  x = (x ^ x >> 27U) * 0x94D049BB133111EBU;
  return x ^ x >> 31U;
}

/// A function of its arguments alone, so that the CPU and the GPU walk the same paths.
CBANK_HOST_DEVICE inline std::uint32_t draw(std::size_t walker, std::uint64_t step) {
  const std::uint64_t own = scramble(scramble(cbank::value(settings).seed) + walker);
  return static_cast<std::uint32_t>(scramble(own + step * 0x9E3779B97F4A7C15U) >> 32U);
}

/// Starts at the end of a random edge: a byte of the file, but not in the file's proportions.
CBANK_HOST_DEVICE inline void place(std::size_t walker) {
  const auto& all = cbank::value(edges);
  cbank::value(positions)[walker] =
      static_cast<unsigned char>(all[draw(walker, 0) % all.size()].next);
}

template <class OnVisit>
CBANK_HOST_DEVICE void advance(std::size_t walker, OnVisit on_visit) {
  const launch_settings& now = cbank::value(settings);
  unsigned byte = cbank::value(positions)[walker];
  for (unsigned step = 0; step < now.steps; ++step) {
    const std::uint32_t drawn = draw(walker, now.first_step + step);
    unsigned low = cbank::value(first_edge)[byte];
    for (unsigned high = cbank::value(first_edge)[byte + 1] - 1; low < high;) {
      const unsigned middle = (low + high) / 2;
      if (drawn <= cbank::value(edges)[middle].limit) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    byte = cbank::value(edges)[low].next;
    if (now.counting) on_visit(byte);
  }
  cbank::value(positions)[walker] = static_cast<unsigned char>(byte);
}

#if CBANK_HAS_CUDA
void launch_place(std::size_t walkers, cudaStream_t stream);
void launch_advance(std::size_t walkers, cudaStream_t stream);
#endif

}  // namespace markov
