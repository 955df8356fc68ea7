// The search for fatbins among other data.
#include "binary/containers/fatbin.hpp"

#include <gtest/gtest.h>

namespace cbank::binary {
namespace {

template <class T>
std::string field(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// A container of one plain PTX entry.
std::string container(const std::string& payload) {
  std::string entry = field<std::uint32_t>(0x01010001) + field<std::uint32_t>(64) +
                      field<std::uint64_t>(payload.size());
  entry.resize(64);
  return field<std::uint64_t>(0x00100001ba55ed50) + field<std::uint64_t>(64 + payload.size()) +
         entry + payload;
}

std::vector<std::string> payloads_in(const std::string& data) {
  std::vector<std::string> found;
  find_fatbins(
      as_bytes(data),
      [&](const fatbin& fatbin) { found.emplace_back(as_text(fatbin.entries.at(0).payload)); },
      [](std::size_t) {});
  return found;
}

TEST(find_fatbins, finds_each_at_any_offset) {
  EXPECT_EQ(payloads_in("abc" + container("one") + "de" + container("two")),
            (std::vector<std::string>{"one", "two"}));
}

TEST(find_fatbins, finds_one_across_two_stretches) {
  for (std::size_t before = (1 << 20) - 8; before < (1 << 20) + 8; ++before) {
    EXPECT_EQ(payloads_in(std::string(before, 'x') + container("one")).size(), 1U) << before;
  }
}

TEST(find_fatbins, passes_over_chance_matches) {
  const std::string whole = container("real");
  std::string bad_name = whole;
  bad_name[16 + 35] = '\x7f';
  EXPECT_EQ(payloads_in(whole.substr(0, 8) + bad_name + whole + whole.substr(0, 70)),
            std::vector<std::string>{"real"});
  EXPECT_TRUE(payloads_in(whole.substr(0, 12)).empty());
}

}  // namespace
}  // namespace cbank::binary
