// A file that shrinks while it is mapped.
#include "binary/containers/mapped_file.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace cbank::binary {
namespace {

TEST(mapped_file, survives_and_reports_a_file_that_shrinks) {
  constexpr std::size_t size = 1 << 20;
  const std::string path = testing::TempDir() + "cbank-shrinks-" + std::to_string(getpid());
  std::ofstream(path) << std::string(size, 'x');
  const mapped_file file(path);
  EXPECT_NO_THROW(file.require_whole());

  std::filesystem::resize_file(path, 10);
  EXPECT_THROW(file.require_whole(), input_error);
  EXPECT_EQ(file.bytes().back(), 0);
  // A linker empties its output and then fills it again.
  std::filesystem::resize_file(path, size);
  EXPECT_THROW(file.require_whole(), input_error);
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace cbank::binary
