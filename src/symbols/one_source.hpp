// Whether two declarations of one name look like one header's, for the library and for `cbank
// check`.
#pragma once

#include <string_view>

namespace cbank::symbols {

struct declaration_site {
  std::string_view file;
  bool in_main_file;  ///< In the compiled file's own text, not in a header.
  bool is_shared;     ///< CBANK_SHARE.
};

inline bool have_one_source(declaration_site first, declaration_site second,
                            bool have_one_stand_in) {
  // CBANK_SHARE of one object adds nothing to what the linker has merged.
  if (have_one_stand_in && first.is_shared && second.is_shared) return true;
  const auto last_part = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  return !(first.in_main_file && second.in_main_file) &&
         last_part(first.file) == last_part(second.file);
}

}  // namespace cbank::symbols
