// Which reads in real machine code count as guarded, on several architectures.
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "binary/device/cubin.hpp"

namespace cbank::binary {
namespace {

class guarded_reads : public testing::TestWithParam<int> {};

TEST_P(guarded_reads, are_those_behind_parameters_and_constants) {
  std::ostringstream file;
  file << std::ifstream(CBANK_CUBINS "/guarded_reads_" + std::to_string(GetParam()) + ".cubin")
              .rdbuf();
  const image code = read_cubin(as_bytes(file.view()));
  int checked = 0;
  for (const kernel& reader : code.kernels) {
    for (const use& read : reader.uses) {
      if (code.variables[read.variable].symbol != "taps") continue;
      EXPECT_EQ(read.all_guarded, reader.symbol.starts_with("guarded_")) << reader.symbol;
      EXPECT_EQ(read.guarded, read.all_guarded ? read.fixed : std::vector<byte_extent>{})
          << reader.symbol;
      ++checked;
    }
  }
  EXPECT_EQ(checked, 8);
}

INSTANTIATE_TEST_SUITE_P(each, guarded_reads, testing::Values(75, 86, 90, 100, 120));

}  // namespace
}  // namespace cbank::binary
