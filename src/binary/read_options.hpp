// How much of a file to read, and whom to tell on the way.
#pragma once

#include <functional>

#include "binary/model/image.hpp"

namespace cbank::binary {

/// Told of each stretch of the file that has been read, so that its pages can be dropped.
using read_notice = std::function<void(std::size_t bytes)>;

struct read_options {
  /// What the rules need beyond a listing: `__device__` variables and the host code.
  bool for_checking = false;
  /// Called from any thread as a file's images are read.
  std::function<void(std::size_t done, std::size_t total)> progress = [](auto, auto) {};
  read_notice notice = [](auto) {};

  scope wanted() const { return for_checking ? scope::all_variables : scope::constants; }
};

}  // namespace cbank::binary
