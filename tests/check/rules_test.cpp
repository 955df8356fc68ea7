#include "check/rules.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "models.hpp"

namespace cbank::check {
namespace {

using binary::certainty;
using binary::file_kind;
using binary::host_use;

/// "error private-copy", and so on for each finding.
std::string verdict(const std::vector<binary::binary_file>& files,
                    std::uint64_t budget = binary::bank_capacity) {
  std::string text;
  for (const report::finding& finding : check_files(files, budget).findings) {
    if (finding.rule == report::rule_id::unused || finding.rule == report::rule_id::not_analysed)
      continue;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name_of(finding.level),
                        name_of(finding.rule));
  }
  return text;
}

/// One module writes `gain`, and a launched kernel reads the other's.
class two_copies : public testing::Test {
 protected:
  two_copies() {
    writer.stand_ins["gain"] = {.address = 8, .use = host_use::written};
    reader.stand_ins["gain"] = {.address = 16};
    reader.images[0].kernels = {{.symbol = "k", .uses = {{.read = certainty::definite}}}};
    reader.launchable["k"] = true;
  }

  std::string together() const {
    return verdict({file_with("app", file_kind::executable, {writer, reader})});
  }

  std::string apart(file_kind writing, file_kind reading) const {
    return verdict({file_with("a", writing, {writer}), file_with("b", reading, {reader})});
  }

  binary::module writer = module_with("main.cu", {{"gain", 4}});
  binary::module reader = module_with("amp.cu", {{"gain", 4}});
};

TEST_F(two_copies, with_no_doubt_it_is_an_error) { EXPECT_EQ(together(), "error private-copy"); }

TEST_F(two_copies, an_inferred_read_lowers_it) {
  reader.images[0].kernels[0].uses[0].read = certainty::likely;
  EXPECT_EQ(together(), "warning private-copy");
}

TEST_F(two_copies, with_its_own_size_and_values_it_is_a_note) {
  reader.images[0].variables[0].size = 8;
  reader.images[0].variables[0].initialised = true;
  EXPECT_EQ(together(), "note private-copy");
}

TEST_F(two_copies, a_lookup_by_name_lowers_both_rules) {
  binary::binary_file file = file_with("app", file_kind::executable, {reader, writer});
  file.finds_variables_by_name = true;
  EXPECT_EQ(verdict({file}), "warning private-copy");
  file.modules.pop_back();
  EXPECT_EQ(verdict({file}), "note never-written");
}

TEST_F(two_copies, a_copy_that_others_may_write_is_not_reported) {
  reader.stand_ins["gain"].use = host_use::perhaps_written;
  EXPECT_EQ(together(), "");
  reader.stand_ins.clear();
  EXPECT_EQ(together(), "");
}

TEST_F(two_copies, reading_the_other_copy_back_is_no_write) {
  writer.stand_ins["gain"].use = host_use::read_back;
  EXPECT_EQ(together(), "warning never-written");
}

TEST_F(two_copies, separate_programs_are_not_compared_but_a_plugin_is) {
  EXPECT_EQ(apart(file_kind::executable, file_kind::executable), "warning never-written");
  EXPECT_EQ(apart(file_kind::object, file_kind::executable), "warning never-written");
  EXPECT_EQ(apart(file_kind::executable, file_kind::shared_library), "warning private-copy");
}

TEST_F(two_copies, one_stand_in_and_one_reader_is_a_doubtful_split_link) {
  reader.stand_ins = writer.stand_ins;
  EXPECT_EQ(together(), "warning split-link");
}

binary::binary_file unit(const std::string& name, const std::string& constant) {
  binary::module part = module_with(name, {{constant, 40000}});
  part.images[0].relocatable = true;
  return file_with(name, file_kind::object, {part});
}

TEST(bank_overflow, adds_up_only_distinct_symbols_of_one_architecture) {
  EXPECT_EQ(verdict({unit("a", "x"), unit("b", "y")}), "warning bank-overflow");
  EXPECT_EQ(verdict({unit("a", "x"), unit("b", "x")}), "");
  binary::binary_file other = unit("b", "y");
  other.modules[0].images[0].architecture = 80;
  EXPECT_EQ(verdict({unit("a", "x"), other}), "");
}

TEST(bank_overflow, the_slack_of_a_device_link_is_free) {
  binary::module part = module_with("", {{"x", 100}});
  part.device_link = true;
  part.images[0].bank_bytes = 300;
  EXPECT_EQ(verdict({file_with("app", file_kind::executable, {part})}, 100), "");
  EXPECT_EQ(verdict({file_with("app", file_kind::executable, {part})}, 99), "error bank-overflow");
}

using rows = std::vector<std::vector<std::string>>;

rows evidence_for(std::string_view rule, std::vector<binary::module> modules) {
  const std::vector files{file_with("app", file_kind::executable, std::move(modules))};
  const std::vector<report::finding> found = check_files(files, binary::bank_capacity).findings;
  const auto wanted = std::ranges::find(found, report::rule_named(rule), &report::finding::rule);
  return wanted != found.end() ? wanted->evidence : rows{};
}

TEST(evidence, has_one_row_for_unused_copies_of_one_size) {
  EXPECT_EQ(
      evidence_for("unused", {module_with("a.cu", {{"x", 8}}), module_with("b.cu", {{"x", 4}}),
                              module_with("c.cu", {{"x", 8}}), module_with("d.cu", {{"x", 8}})}),
      (rows{{"b.cu", "4 bytes"}, {"a.cu and 2 more", "8 bytes"}}));
}

TEST(evidence, has_one_row_for_a_kernel_that_was_built_twice) {
  binary::module part = module_with("a.cu", {{"x", 64}});
  part.images[0].kernels = {
      {.symbol = "k", .uses = {{.read = certainty::definite, .faults = {binary::fault{}}}}}};
  EXPECT_EQ(evidence_for("divergent-index", {part, part}), (rows{{"a.cu", "indexed by k"}}));
}

}  // namespace
}  // namespace cbank::check
