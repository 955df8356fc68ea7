#include "binary/host/isolated.hpp"

#include <algorithm>

#include "binary/host/declarations.hpp"
#include "symbols/names.hpp"
#include "symbols/pattern.hpp"

namespace cbank::binary {
namespace {

/// A pattern's file can also be the binary, which may have been renamed since. The runtime refuses
/// a pattern that names nothing, so a file name without a source file's ending is assumed to mean
/// the binary.
bool names_the_binary(std::string_view pattern, const binary_file& file) {
  const symbols::variable_pattern parsed(pattern);
  if (!parsed.has_file()) return true;
  if (!file.library_name.empty() && parsed.fits_file(file.library_name)) return true;
  const std::string_view place = pattern.substr(0, pattern.find(':'));
  const std::string_view ending = place.substr(std::min(place.rfind('.'), place.size()));
  return !ending.starts_with(".c") && !ending.starts_with(".h") && !place.ends_with('*');
}

}  // namespace

void mark_isolated(const host_image& host, binary_file& file) {
  const auto has_stand_ins = [](const module& part) { return !part.stand_ins.empty(); };
  if (std::ranges::none_of(file.modules, has_stand_ins)) return;
  for (const std::string_view text : host::isolated_patterns(host)) {
    const symbols::variable_pattern pattern(text);
    const bool is_in_every_file = names_the_binary(text, file);
    for (module& part : file.modules) {
      for (auto& [symbol, facts] : part.stand_ins) {
        std::string source = symbols::source_file_in(symbol);
        if (source.empty()) source = part.device_link ? facts.unit : part.source;
        // A stripped file may no longer tell a variable's source.
        facts.is_isolated |= pattern.fits_name(symbols::source_name(symbol)) &&
                             (is_in_every_file || source.empty() || pattern.fits_file(source));
      }
    }
  }
}

}  // namespace cbank::binary
