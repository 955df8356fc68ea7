#pragma once

#include <stdexcept>

namespace cbank::watch {

/// An event that is malformed, or that contradicts those before it.
class bad_event : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

}  // namespace cbank::watch
