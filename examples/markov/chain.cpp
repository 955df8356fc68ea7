#include "markov/chain.hpp"

#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "common/files.hpp"

namespace markov {
namespace {

using row = std::array<tally, byte_values>;

std::vector<row> count_pairs(const std::string& path) {
  example::input_file input(path);
  std::vector<unsigned char> room(1U << 16U);
  std::span<unsigned char> part = input.read(room);
  if (part.empty()) throw std::invalid_argument(path + " is empty, so it has no chain");
  std::vector<row> pairs(byte_values);
  const unsigned char first = part.front();
  unsigned char last = first;
  for (part = part.subspan(1); !part.empty(); part = input.read(room)) {
    for (const unsigned char byte : part) ++pairs[std::exchange(last, byte)][byte];
  }
  ++pairs[last][first];
  return pairs;
}

}  // namespace

chain learn(const std::string& path) {
  const std::vector<row> pairs = count_pairs(path);
  chain learned;
  double length = 0;
  for (unsigned from = 0; from < byte_values; ++from) {
    learned.first_edge.push_back(static_cast<unsigned>(learned.edges.size()));
    const auto total = static_cast<double>(std::reduce(pairs[from].begin(), pairs[from].end()));
    double so_far = 0;
    for (unsigned to = 0; to < byte_values; ++to) {
      if (pairs[from][to] == 0) continue;
      so_far += static_cast<double>(pairs[from][to]);
      learned.edges.push_back(
          {static_cast<std::uint32_t>(std::ceil(so_far / total * 0x1p32) - 1), to});
    }
    learned.stationary[from] = total;
    length += total;
  }
  learned.first_edge.push_back(static_cast<unsigned>(learned.edges.size()));
  for (double& share : learned.stationary) share /= length;
  return learned;
}

}  // namespace markov
