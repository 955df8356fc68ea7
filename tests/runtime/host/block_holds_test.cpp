#include "runtime/extras/deep_copies/block_holds.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

using namespace cbank::runtime;

TEST(block_holds, keep_exactly_the_blocks_that_some_byte_points_into) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  constexpr std::size_t size = 40;
  block_holds holds;
  std::vector<std::weak_ptr<block>> made;
  std::set<std::size_t> model[size];
  const auto somewhere = [&](std::size_t begin, std::size_t end) {
    begin += random() % (end - begin);
    return std::pair(begin, begin + 1 + random() % (end - begin) / 2);
  };
  for (int step = 0; step < 3000; ++step) {
    {
      const auto [begin, end] = somewhere(0, size);
      const auto [first, last] = somewhere(begin, end);
      const held_range fresh{first, last, std::make_shared<block>(host_place, 0, 0), false};
      block_list dropped;
      if (random() % 3 == 0) {
        holds.add({&fresh, 1});
      } else {
        holds.overwrite(begin, end, {&fresh, 1}, dropped);
        for (std::size_t at = begin; at < end; ++at) model[at].clear();
      }
      for (std::size_t at = first; at < last; ++at) model[at].insert(made.size());
      made.push_back(fresh.target);
    }
    std::set<std::size_t> expected;
    std::set<std::size_t> alive;
    for (const auto& byte : model) expected.insert(byte.begin(), byte.end());
    for (std::size_t i = 0; i < made.size(); ++i) {
      if (!made[i].expired()) alive.insert(i);
    }
    ASSERT_EQ(alive, expected) << "step " << step;
  }
}
