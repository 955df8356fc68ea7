#include "runtime/links/interval_set.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

TEST(interval_set, agrees_with_a_bitset) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  cbank::runtime::interval_set set;
  std::bitset<48> model;
  for (int step = 0; step < 20000; ++step) {
    if (step % 8 == 0) set = {}, model.reset();
    const std::size_t begin = random() % model.size();
    const std::size_t end = begin + random() % (model.size() - begin + 1) / 3;
    std::bitset<48> range;
    for (std::size_t i = begin; i < end; ++i) range.set(i);
    std::bitset<48> fresh;
    set.insert(begin, end, [&](std::size_t from, std::size_t to) {
      for (; from < to; ++from) fresh.flip(from);
    });
    ASSERT_EQ(fresh, range & ~model);
    model |= range;
  }
}
