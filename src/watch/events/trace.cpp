#include "watch/events/trace.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>

#include "watch/events/event_json.hpp"

namespace cbank::watch {

namespace fs = std::filesystem;

bool mentions_format(std::string_view text) {
  return text.find("\"cbank-trace\"") != std::string_view::npos;
}

trace_writer::trace_writer(const fs::path& path) : file_(path) {
  file_.write(fmt::format("{{\"format\":\"cbank-trace\",\"version\":{}}}\n", trace_version));
}

void trace_writer::write(id process, const event& next) {
  file_.write(to_line(process, next) + '\n');
}

bool is_trace(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  std::array<char, 128> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  const std::string_view text(start.data(), start.size());
  return !text.starts_with("\177ELF") && mentions_format(text);
}

}  // namespace cbank::watch
