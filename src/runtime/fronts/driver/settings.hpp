#pragma once

// What the command or Python has asked of the layer, and what the layer tells them.

#include <string>
#include <string_view>
#include <vector>

#include "isolate/notes.hpp"

namespace cbank::runtime::layer {

struct settings {
  settings();

  std::string command;
  std::string notes;
  std::vector<std::string> constants;
  std::vector<std::string> shared;
};

/// From the environment that the process had when the layer was loaded.
const settings& given_settings();

/// A repeat is left out. What the user should act on is printed at once, unless a command collects
/// the notes; a failure always is.
void tell(isolate::note_kind kind, const std::string& binary, const std::string& name,
          std::string_view why = {}) noexcept;

/// Prints the patterns that nothing in this process has matched.
void tell_of_unmatched();

}  // namespace cbank::runtime::layer
