#include "report/output_file.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace cbank::report {
namespace {

namespace fs = std::filesystem;

TEST(write_file, goes_through_a_link_and_leaves_no_draft) {
  const fs::path folder = fs::temp_directory_path() / ("cbank-write-" + std::to_string(getpid()));
  fs::create_directories(folder / "folder");
  write_file(folder / "real", "old");
  fs::permissions(folder / "real", fs::perms::owner_all);
  fs::create_symlink("real", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_THROW(write_file(folder / "folder", "text"), std::system_error);

  std::string contents;
  std::ifstream(folder / "real") >> contents;
  EXPECT_EQ(contents, "new");
  EXPECT_EQ(fs::status(folder / "real").permissions(), fs::perms::owner_all);
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(fs::remove_all(folder), 4U);
}

TEST(write_file, reports_a_full_disk) {
  EXPECT_THROW(write_file("/dev/full", "text"), std::system_error);
}

}  // namespace
}  // namespace cbank::report
