#include "check/comparison.hpp"

#include <gtest/gtest.h>

#include "models.hpp"

namespace cbank::check {
namespace {

std::vector<bank_change> changes(std::vector<binary::module> before,
                                 std::vector<binary::module> after) {
  const auto old = file_with("app", binary::file_kind::executable, std::move(before));
  const auto next = file_with("app", binary::file_kind::executable, std::move(after));
  return compare({&old, 1}, {&next, 1});
}

TEST(compare, stripped_modules_are_paired_by_their_constants_not_their_order) {
  const auto found = changes({module_with("", {{"a", 4}}), module_with("", {{"b", 8}})},
                             {module_with("", {{"b", 16}}), module_with("", {{"a", 4}})});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].constants, (std::vector<constant_change>{{"b", {8, 16}}}));
}

TEST(compare, a_new_file_that_includes_a_header_adds_a_copy) {
  const auto found = changes({module_with("a.cu", {{"x", 4}})},
                             {module_with("b.cu", {{"x", 4}}), module_with("a.cu", {{"x", 4}})});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].source, "b.cu");
  EXPECT_EQ(found[0].bytes.kind(), "added");
}

TEST(compare, a_swap_of_equal_sizes_is_still_a_change) {
  const auto found = changes({module_with("a.cu", {{"x", 4}})}, {module_with("a.cu", {{"y", 4}})});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].bytes.kind(), "same");
  EXPECT_EQ(found[0].constants.size(), 2U);
}

}  // namespace
}  // namespace cbank::check
