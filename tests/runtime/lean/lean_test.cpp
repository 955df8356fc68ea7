// Files without RTTI or exceptions, beside files with them.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "names.hpp"
#include "support/refusal.hpp"

namespace {

std::vector<lean::file>& files() {
  static std::vector<lean::file> all;
  return all;
}

}  // namespace

int lean::add(file added) noexcept {
  files().push_back(added);
  return 0;
}

TEST(lean, files_agree_on_every_constant) {
  ASSERT_EQ(files().size(), FILES);
  unsigned long value = 0;
  for (const lean::file& writer : files()) {
    writer.set_count(++value);
    for (const lean::file& reader : files()) EXPECT_EQ(reader.count(), value);
  }
  std::map<std::string, std::size_t> copies;
  for (const cbank::handle constant : cbank::list()) {
    EXPECT_TRUE(copies.emplace(constant.name(), constant.copies()).second) << constant.name();
  }
  EXPECT_EQ(copies.size(), CUDA_FILES == 0 ? 4 : 5);
  for (const auto& [name, count] : copies) {
    EXPECT_TRUE(name.starts_with("lean::v2::")) << name;
    EXPECT_EQ(count, CUDA_FILES) << name;
  }
}

TEST(lean, files_each_fail_in_their_own_way) {
  const char* const message = "lean::v2::nested): 3 shorts do not fit in short[2]";
  // In the order of linking: those without exceptions come first, so that theirs would win.
  for (std::size_t i = 0; i < files().size(); ++i) {
    if (i < ABORTING_FILES) {
      EXPECT_DEATH(files()[i].overflow(), "lean::v2::nested.: 3 shorts do not fit");
    } else {
      EXPECT_REFUSED(files()[i].overflow(), out_of_range, message);
    }
  }
}
