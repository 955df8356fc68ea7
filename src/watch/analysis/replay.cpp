#include "watch/analysis/replay.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "watch/analysis/analysis.hpp"
#include "watch/events/event_json.hpp"
#include "watch/events/trace.hpp"

namespace cbank::watch {
namespace {

/// The longest line is a graph's; this is room for about a million nodes.
constexpr std::size_t line_limit = std::size_t{64} << 20U;

/// Reads the next line. False at the end of the file.
bool read_line(std::istream& in, std::string& line) {
  std::array<char, 4096> piece;
  line.clear();
  while (true) {
    in.getline(piece.data(), piece.size());
    const auto taken = static_cast<std::size_t>(in.gcount());
    line.append(piece.data(), in.good() ? taken - 1 : taken);
    if (in.bad()) throw bad_event("it cannot be read");
    if (in.good() || in.eof()) return in.good() || !line.empty();
    if (line.size() > line_limit) throw bad_event("it is longer than 64 MiB");
    in.clear();
  }
}

void require_version(std::string_view header) {
  const std::uint64_t version = version_in(header);
  if (version >= 1 && version <= trace_version) return;
  throw bad_event(fmt::format("the trace has version {}, and this cbank reads versions 1 to {}",
                              version, trace_version));
}

}  // namespace

report::results check_trace(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) return {.failures = {{path.string(), std::generic_category().message(errno)}}};

  analysis run(path.string());
  std::string line;
  std::string damage;
  bool has_header = false;
  std::uint64_t number = 1;
  try {
    for (; read_line(in, line); ++number) {
      if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
      if (run.complete() && mentions_format(line)) throw bad_event("a second trace begins");
      if (has_header) {
        const auto [process, next] = from_line(line);
        run.apply(process, next);
      } else {
        require_version(line);
        has_header = true;
      }
    }
  } catch (const bad_event& error) {
    // A bad last line without a newline means that the file was cut short, which is reported below.
    if (!has_header || !in.eof() || run.complete()) {
      damage = fmt::format("line {}: {}", number, error.what());
    }
  }
  if (!has_header) {
    return {.failures = {{path.string(), damage.empty() ? "the file is empty" : damage}}};
  }
  if (damage.empty() && !run.complete()) {
    damage = fmt::format("the trace is cut short after line {}", number - 1);
  }
  report::results all = run.finish();
  if (!damage.empty()) {
    all.failures.push_back({path.string(), damage + "; it was analysed up to there"});
  }
  return all;
}

}  // namespace cbank::watch
