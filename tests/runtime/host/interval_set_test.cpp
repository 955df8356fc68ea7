#include "runtime/links/interval_set.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

TEST(interval_set, agrees_with_a_bitset) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  cbank::runtime::interval_set set;
  std::bitset<48> model;
  for (int step = 0; step < 20000; ++step) {
    const std::size_t begin = random() % model.size();
    const std::size_t end = begin + random() % (model.size() - begin + 1);
    std::bitset<48> range;
    for (std::size_t i = begin; i < end; ++i) range.set(i);
    if (random() % 3 == 0) {
      std::bitset<48> fresh;
      set.insert(begin, end, [&](std::size_t from, std::size_t to) {
        for (; from < to; ++from) fresh.flip(from);
      });
      ASSERT_EQ(fresh, range & ~model);
      model |= range;
    } else {
      set.erase(begin, end);
      model &= ~range;
    }
    ASSERT_EQ(set.empty(), model.none());
  }
}
