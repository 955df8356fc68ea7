// Whether two declarations of one name are one header's, for the library and for `cbank check`.
//
// A compiler gives only the path by which it reached a file, and one header has many: relative,
// absolute, remapped and installed. So the paths are compared as far as they can tell, and where
// they cannot, the lines are.
#pragma once

#include <string_view>

namespace cbank::symbols {

struct declaration_site {
  std::string_view file;
  std::string_view unit;  ///< The file that was compiled.
  unsigned line;
  bool in_main_file;  ///< In the compiled file's own text, not in a header.
  bool is_shared;     ///< CBANK_SHARE.
};

enum class nearness { two_binaries, one_binary, one_stand_in };

bool have_one_source(const declaration_site& first, const declaration_site& second, nearness apart);

/// Whether `have_one_source` says the same of both, against any third.
bool are_interchangeable(const declaration_site& first, const declaration_site& second);

}  // namespace cbank::symbols
