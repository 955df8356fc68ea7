// Reads one entry of a fatbin into an image, unpacking no more of it than that needs.
#pragma once

#include <string_view>

#include "binary/containers/fatbin.hpp"

namespace cbank::binary {

/// One for each thread.
class entry_reader {
 public:
  image read(const fatbin_entry& entry, scope wanted, bool relocatable);
  /// A PTX entry's text, which lasts until the next call.
  std::string_view text_of(const fatbin_entry& entry);

 private:
  bool surely_has_no_variables(const fatbin_entry& entry, scope wanted);

  unpacker unpacker_;
};

}  // namespace cbank::binary
