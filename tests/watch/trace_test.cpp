#include "watch/events/trace.hpp"

#include <unistd.h>

#include <fstream>
#include <sstream>

#include "story.hpp"
#include "watch/analysis/replay.hpp"
#include "watch/events/event_json.hpp"

namespace cbank::watch {
namespace {

namespace fs = std::filesystem;

std::string contents(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

class trace : public testing::Test {
 protected:
  trace() { fs::create_directory(folder); }
  ~trace() override { fs::remove_all(folder); }

  report::results check(const std::string& text) const {
    std::ofstream(path) << text;
    return shown(path);
  }

  static report::results shown(const fs::path& file) {
    report::results all = check_trace(file);
    merge_by_cause(all.findings);
    return all;
  }

  std::string failure_of(const std::string& text) const {
    const report::results all = check(text);
    return all.failures.empty() ? "" : all.failures.back().message;
  }

  const fs::path folder = fs::path(testing::TempDir()) / fmt::format("cbank-trace-{}", ::getpid());
  const fs::path path = folder / "trace.jsonl";
  const std::string racy = contents(CBANK_TRACES "/two-objects-two-streams.bug.jsonl");
  const lines races = {"error race lens_zoom"};
};

TEST_F(trace, every_recorded_line_is_written_again_as_it_was) {
  std::size_t count = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(CBANK_TRACES)) {
    if (entry.path().extension() != ".jsonl") continue;
    std::ifstream in(entry.path());
    std::string line;
    std::getline(in, line);
    for (; std::getline(in, line); ++count) {
      const auto [process, next] = from_line(line);
      ASSERT_EQ(to_line(process, next), line);
    }
  }
  EXPECT_GT(count, 1000U);
}

TEST_F(trace, an_editor_or_a_transfer_changes_nothing) {
  for (const std::string& text :
       {racy, "\xEF\xBB\xBF" + racy, replaced(racy, "\n", "\r\n"), replaced(racy, "\n", " \n\n"),
        "\n" + racy, racy.substr(0, racy.size() - 1), replaced(racy, "\":", "\": ")}) {
    const report::results all = check(text);
    EXPECT_TRUE(is_trace(path));
    EXPECT_EQ(summarise(all), races);
    EXPECT_TRUE(all.failures.empty());
  }
}

TEST_F(trace, a_cut_at_any_byte_is_said) {
  for (std::size_t size = racy.find('\n'); size + 1 < racy.size(); ++size) {
    ASSERT_TRUE(failure_of(racy.substr(0, size)).starts_with("the trace is cut short")) << size;
  }
}

TEST_F(trace, a_cut_one_gives_its_findings_so_far) {
  EXPECT_EQ(summarise(check(racy.substr(0, racy.find("host_wait")))), races);
}

TEST_F(trace, damage_is_named_with_its_line) {
  const std::string start = racy.substr(0, racy.find('\n') + 1);
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"nonsense", "it is not one JSON object"},
           {R"({"event":"dance"})", R"("dance" is not an event)"},
           {R"({"event":"thread_end","thread":-1})", R"("thread" must be a whole number)"},
           {R"({"event":"host_wait","on":"x"})", R"("on" must be one of stream, marker, context)"},
           {R"({"event":"thread_end","process":4})", "process 4 is not open"},
           {std::string(100'000, '['), "it is not one JSON object"}}) {
    EXPECT_EQ(failure_of(start + line + "\n"),
              "line 2: " + message + "; it was analysed up to there");
  }
}

TEST_F(trace, two_runs_in_one_file_are_refused) {
  EXPECT_NE(failure_of(racy + racy).find("a second trace begins"), std::string::npos);
}

TEST_F(trace, those_of_earlier_versions_give_their_findings) {
  for (const auto& [name, expected] : std::vector<std::pair<std::string, lines>>{
           {"two-objects-two-streams.bug", races},
           {"graph-dead-stack-source.bug", {"error dangling-source mix_levels"}},
           {"host-pointer-in-struct.bug", {"error device-fault ", "warning host-pointer balls"}},
           {"static-in-header.bug", {"error private-copy amp_gain"}},
           {"symbol-by-string.fixed", {}}}) {
    for (const char* version : {"/version-1/", "/version-2/"}) {
      const report::results all = shown(CBANK_TRACES + (version + name) + ".jsonl");
      EXPECT_EQ(summarise(all), expected) << version << name;
      EXPECT_TRUE(all.failures.empty()) << version << name;
    }
  }
}

TEST_F(trace, a_later_version_is_refused) {
  EXPECT_EQ(failure_of(R"({"format":"cbank-trace","version":4})" + racy.substr(racy.find('\n'))),
            "line 1: the trace has version 4, and this cbank reads versions 1 to 3");
}

TEST_F(trace, a_binary_that_mentions_the_format_is_not_a_trace) {
  std::ofstream(path) << "\177ELF\"cbank-trace\"";
  EXPECT_FALSE(is_trace(path));
}

TEST_F(trace, an_unfinished_recording_leaves_the_old_file) {
  std::ofstream(path) << "old";
  trace_writer(path).write(1, events::process_begin{"app"});
  EXPECT_EQ(contents(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(trace, a_full_disk_is_an_error) {
  trace_writer writer("/dev/full");
  writer.write(0, events::run_end{});
  EXPECT_THROW(writer.commit(), std::system_error);
}

}  // namespace
}  // namespace cbank::watch
