#include "bytes/byte_map.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

TEST(byte_map, agrees_with_an_array) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  constexpr std::size_t size = 48;
  const auto somewhere = [&] {
    const std::size_t begin = random() % size;
    return cbank::byte_range{begin, begin + random() % (size - begin + 1) / 2};
  };
  cbank::byte_map<int> map;
  std::vector<int> model(size);
  for (int step = 1; step < 20000; ++step) {
    const cbank::byte_range changed = somewhere();
    const int value = step % 3 == 0 ? 0 : step;
    value == 0 ? map.erase(changed) : map.assign(changed, value);
    std::fill_n(&model[changed.begin], changed.size(), value);

    const cbank::byte_range asked = somewhere();
    std::vector<int> seen;
    map.for_each_part(asked, [&](cbank::byte_range part, const int* found) {
      seen.insert(seen.end(), part.size(), found != nullptr ? *found : 0);
    });
    ASSERT_EQ(seen, std::vector(&model[asked.begin], &model[asked.begin] + asked.size()));
  }
}
