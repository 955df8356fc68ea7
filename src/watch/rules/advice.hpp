// Fixes that fit the program: its language, and how its modules came to be.
#pragma once

#include <span>
#include <string>

#include "watch/model/catalogue.hpp"

namespace cbank::watch {

struct advice {
  std::string cause;
  std::string fix;
};

/// Whether the fix belongs in Python. An extension that a script calls is mended in C++.
bool is_python(const actor& who, const copy& target);

/// The code that gives a caller these constants for itself.
std::string bank_line(std::span<const std::string> names);

/// For streams or threads that each need a value of their own.
std::string how_to_separate(const actor& who, const copy& target);

/// Why `read` and `written` are two variables, and how to make them one.
advice how_to_unite(const actor& who, const copy& read, const copy& written);

/// For an upload of the wrong length.
std::string how_to_measure(const actor& who, const copy& target);

}  // namespace cbank::watch
