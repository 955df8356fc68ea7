#pragma once

// Keeps `dlclose` from unloading code that the runtime is about to call.

#include <vector>

namespace cbank::runtime {

/// Keeps the shared libraries that hold some addresses loaded, so that their code can be called.
/// It first waits for any dlopen or dlclose in progress, so hold no lock of the runtime. A library
/// may be gone already: check afterwards that what was wanted from it is still enrolled.
class library_pins {
 public:
  explicit library_pins(std::vector<const void*> addresses);
  library_pins(const library_pins&) = delete;
  library_pins& operator=(const library_pins&) = delete;
  ~library_pins();

 private:
  std::vector<void*> handles_;
};

}  // namespace cbank::runtime
