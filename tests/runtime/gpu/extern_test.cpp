#include <gtest/gtest.h>

#include "gpu/extern.cuh"

namespace linked {
float run_step(int index);
}

TEST(extern_forms, are_defined_once_and_set_from_a_host_file) {
  EXPECT_EQ(cbank::value(linked::factors)[1], 3);
  EXPECT_EQ(cbank::handle_of(linked::factors).copies(), 1U);
  EXPECT_EQ(linked::run_step(0), 6);
  cbank::set(linked::factors, {4, 5});
  EXPECT_EQ(linked::run_step(0), 20);
  EXPECT_EQ(linked::run_step(1), -4);
}
