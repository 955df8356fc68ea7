// The executable and the libraries that are mapped into the process.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "watch/events/records.hpp"

namespace cbank::watch {

class binaries {
 public:
  struct segment {
    byte_range addresses = {};
    std::uint64_t base = 0;
    std::string path = {};
    bool code = false;
    byte_range read_only = {};
  };

  /// Reads the list again if a library has come or gone.
  void refresh();

  /// Null outside every binary, as of the last `refresh`.
  [[nodiscard]] const segment* at(std::uint64_t address) const;
  /// Empty outside every binary.
  [[nodiscard]] host_place place_of(std::uint64_t address) const;

 private:
  std::vector<segment> segments_;  ///< By address.
  std::uint64_t changes_ = 0;
};

}  // namespace cbank::watch
