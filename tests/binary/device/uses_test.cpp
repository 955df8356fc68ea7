#include "binary/device/flow/uses.hpp"

#include <gtest/gtest.h>

#include "binary/device/flow/follow.hpp"
#include "binary/limits.hpp"

namespace cbank::binary {
namespace {

class bank : public testing::Test {
 protected:
  enum : std::uint32_t { flag, count, first, second, global };

  /// The only constant that an indexed read at this offset is put down to.
  std::uint32_t indexed_at(std::uint64_t offset) {
    use_set found;
    recorder.index_bank(found, offset, 4, false);
    EXPECT_TRUE(found.may_read_any);
    EXPECT_EQ(found.uses.begin()->second.read, certainty::likely);
    return found.uses.begin()->first;
  }

  const std::vector<variable> variables{{.offset = 0, .size = 1},
                                        {.offset = 4, .size = 4},
                                        {.offset = 8, .size = 64},
                                        {.offset = 72, .size = 64},
                                        {.space = memory_space::global, .size = 4}};
  const use_recorder recorder{variables};
  use_set uses;
};

TEST_F(bank, a_wide_read_covers_several_constants_but_not_surely_a_small_one) {
  recorder.read_bank(uses, 0, 16);
  EXPECT_EQ(uses.of(flag).read, certainty::likely);
  EXPECT_EQ(uses.of(count).read, certainty::definite);
  EXPECT_EQ(uses.of(first).fixed, (std::vector<byte_range>{{0, 8}}));
}

TEST_F(bank, an_index_is_put_down_to_a_table_even_from_just_before_it) {
  EXPECT_EQ(indexed_at(4), first);
  EXPECT_EQ(indexed_at(40), first);
  EXPECT_EQ(indexed_at(68), second);
}

TEST_F(bank, a_pointer_that_a_loop_advances_is_not_a_fixed_place) {
  const operand pointer = operand::reg(0);
  follow({.steps = {{.action = operation::copy, .target = 0, .a = operand::number(72)},
                    {.action = operation::load_constant, .size = 4, .target = 1, .a = pointer},
                    {.action = operation::add, .target = 0, .a = pointer, .b = operand::number(4)},
                    {.action = operation::jump, .conditional = true, .target = 1}},
          .registers = 2},
         recorder, uses);
  ASSERT_EQ(uses.uses.size(), 1U);
  EXPECT_TRUE(uses.of(second).indexed);
  EXPECT_TRUE(uses.of(second).fixed.empty());
}

TEST_F(bank, a_routine_past_the_limit_may_do_anything) {
  routine code{.steps = {{.a = operand::address_of(global)}}, .registers = 1};
  code.steps.resize(limits::followed_blocks + 3, {.action = operation::stop, .conditional = true});
  follow(code, recorder, uses);
  EXPECT_TRUE(uses.may_read_any);
  EXPECT_EQ(uses.of(global).written, certainty::possible);
}

}  // namespace
}  // namespace cbank::binary
