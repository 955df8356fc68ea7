// How the command sets the layer up, and what the layer tells it.
#pragma once

#include "isolate/plan.hpp"

namespace cbank::isolate {

// Variables of the environment.
inline constexpr const char* command_variable = "CBANK_LAYER_COMMAND";
inline constexpr const char* notes_variable = "CBANK_LAYER_NOTES";  ///< A file, to append to.
inline constexpr const char* constants_variable = "CBANK_LAYER_CONSTANTS";  ///< A pattern a line.
inline constexpr const char* shared_variable = "CBANK_LAYER_SHARED";

/// The name under which the layer needs the real driver.
inline constexpr const char* driver_name = "libcbank-driver.so";

enum class note_kind : std::uint8_t { isolated, turns, left, contended, failed, matched };

struct note {
  note_kind kind = note_kind::isolated;
  std::string binary;  ///< Without its folder.
  std::string name;    ///< A variable's, or the pattern that has matched.
  std::string why;     ///< For a contended variable, the pattern that would cure it, if any.
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(note, kind, binary, name, why)

}  // namespace cbank::isolate
