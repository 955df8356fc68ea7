#pragma once

// From addresses in the watched program to source lines.

#include <map>
#include <memory>
#include <string>

#include "watch/events/events.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace cbank::watch {

/// Finds functions, files and lines in the binaries on this machine.
class symbolizer {
 public:
  /// Replaces a raw stack by its first frames outside CUDA and cbank, inlined calls included.
  /// Of Python's stack it keeps the script's innermost frame.
  void resolve(events::call_site& stack);
  void resolve(host_place& place);

 private:
  struct object {
    std::shared_ptr<Dwfl> session;
    Dwfl_Module* module = nullptr;  ///< Null if the file cannot be read.
  };

  Dwfl_Module* open(const std::string& path);

  std::map<std::string, object> objects_;
};

}  // namespace cbank::watch
