#include "binary/device/ptx/locations.hpp"

#include <filesystem>

namespace cbank::binary::ptx {

void location_reader::read_file(tokeniser& tokens) {
  const std::uint64_t number = tokens.require_integer(".file");
  // clang gives the folder and the name apart.
  std::filesystem::path path;
  while (tokens.peek().starts_with('"')) {
    const std::string_view quoted = tokens.next();
    path /= quoted.substr(1, quoted.size() - 2);
  }
  // The time and size of the file.
  while (tokens.accept(",")) tokens.require(".file");
  files_[number] = lines_.file_named(path.native());
}

line_table::line location_reader::line_of(const position& place) const {
  const auto file = files_.find(place[0]);
  if (file == files_.end()) return {};
  return {file->second, static_cast<std::uint32_t>(place[1])};
}

void location_reader::read_location(tokeniser& tokens, code_site next) {
  const auto read_position = [&] {
    position place{};
    for (std::uint64_t& part : place) {
      if (integer_in(tokens.peek())) part = tokens.require_integer(".loc");
    }
    return place;
  };
  const position here = read_position();
  line_table::line line = line_of(here);
  while (tokens.accept(",")) {
    if (tokens.require(".loc") != "inlined_at") {
      tokens.require(".loc");
      if (tokens.accept("+")) tokens.require(".loc");
      continue;
    }
    const position caller = read_position();
    if (line.in != nullptr && !line.in->of_toolkit) continue;
    const auto outer = inlined_into_.find(caller);
    line = outer != inlined_into_.end() ? outer->second : line_of(caller);
    inlined_into_[here] = line;
  }
  lines_.add(next, line);
}

}  // namespace cbank::binary::ptx
