// Accesses at places in the bank are put down to the right constants.
#include <gtest/gtest.h>

#include "binary/device/flow/follow.hpp"
#include "binary/limits.hpp"

namespace cbank::binary {
namespace {

class bank : public testing::Test {
 protected:
  enum : std::uint32_t { flag, count, first, second, global };

  use_set follow(const routine& code) const {
    use_set found;
    follower(1, [&](std::uint32_t) { return code; }, recorder).follow(0, found);
    return found;
  }

  /// The only constant that indexed reads at these offsets are put down to.
  std::uint32_t indexed_at(std::initializer_list<std::uint32_t> offsets) const {
    routine code{.steps = {}, .registers = 1};
    for (const std::uint32_t offset : offsets) {
      code.steps.push_back({.action = operation::add, .a = operand::number(offset)});
      code.steps.push_back({.action = operation::load_constant, .size = 4, .a = operand::reg(0)});
    }
    const use_set found = follow(code);
    EXPECT_TRUE(found.may_read_any);
    EXPECT_EQ(found.uses.size(), 1U);
    EXPECT_EQ(found.uses.begin()->second.read, certainty::likely);
    return found.uses.begin()->first;
  }

  const std::vector<variable> variables{{.offset = 0, .size = 1},
                                        {.offset = 4, .size = 4},
                                        {.offset = 8, .size = 64},
                                        {.offset = 72, .size = 64},
                                        {.space = memory_space::global, .size = 4}};
  const line_table lines;
  const use_recorder recorder{variables, lines, layout::settled};
  use_set uses;
};

TEST_F(bank, a_wide_read_covers_several_constants_but_not_surely_a_small_one) {
  recorder.read_bank(uses, 0, 16, {});
  EXPECT_EQ(uses.of(flag).read, certainty::likely);
  EXPECT_EQ(uses.of(count).read, certainty::definite);
  EXPECT_EQ(uses.of(first).fixed, (std::vector<byte_extent>{{0, 8}}));
}

TEST_F(bank, an_index_is_put_down_to_a_table_even_from_just_before_it) {
  EXPECT_EQ(indexed_at({4}), first);
  EXPECT_EQ(indexed_at({40}), first);
  EXPECT_EQ(indexed_at({68}), second);
  EXPECT_EQ(indexed_at({56, 60, 64, 68}), second);
  EXPECT_EQ(indexed_at({52, 56, 60}), first);
}

TEST_F(bank, a_pointer_that_a_loop_advances_is_not_a_fixed_place) {
  const operand pointer = operand::reg(0);
  uses = follow(
      {.steps = {{.action = operation::copy, .target = 0, .a = operand::number(8)},
                 {.action = operation::load_constant, .size = 4, .target = 1, .a = pointer},
                 {.action = operation::add, .target = 0, .a = pointer, .b = operand::number(64)},
                 {.action = operation::jump, .conditional = true, .target = 1}},
       .registers = 2});
  ASSERT_EQ(uses.uses.size(), 1U);
  EXPECT_TRUE(uses.of(first).indexed);
  EXPECT_TRUE(uses.of(first).fixed.empty());
}

TEST_F(bank, a_block_is_in_a_loop_only_if_it_can_reach_itself) {
  // The last block lies out of line and jumps back, as ptxas places a slow path.
  const std::vector<step> steps{{.action = operation::jump, .conditional = true, .target = 4},
                                {.action = operation::jump, .conditional = true, .target = 3},
                                {.action = operation::jump, .target = 1},
                                {.action = operation::stop},
                                {.action = operation::jump, .target = 3}};
  block_graph blocks(steps);
  std::vector<bool> repeats;
  std::vector<bool> avoidable;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    repeats.push_back(blocks.repeats(i));
    avoidable.push_back(blocks.is_avoidable(i));
  }
  EXPECT_EQ(repeats, (std::vector{false, true, true, false, false}));
  EXPECT_EQ(avoidable, (std::vector{false, true, true, false, true}));
}

TEST_F(bank, a_routine_past_the_limit_may_do_anything) {
  routine code{.steps = {{.a = operand::address_of(global)}}, .registers = 1};
  code.steps.resize(limits::followed_blocks + 3, {.action = operation::stop, .conditional = true});
  uses = follow(code);
  EXPECT_TRUE(uses.may_read_any);
  EXPECT_EQ(uses.of(global).written, certainty::possible);
}

}  // namespace
}  // namespace cbank::binary
