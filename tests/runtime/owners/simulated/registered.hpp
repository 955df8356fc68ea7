#pragma once

// What the compiler's constructors and destructors do for a module.

#include "simulated/image.hpp"

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {
void* __cudaRegisterFatBinary(const simulated::fatbin*);
void __cudaUnregisterFatBinary(void*);
void __cudaRegisterFunction(void*, const void*, const char*, const char*, int, void*, void*, void*,
                            void*, void*);
void __cudaRegisterVar(void*, const void*, const char*, const char*, int, std::size_t, int, int);
void __cudaRegisterManagedVar(void*, const void*, const char*, const char*, int, std::size_t, int,
                              int);
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

namespace simulated {

class registered {
 public:
  explicit registered(image given);
  registered(const registered&) = delete;
  registered& operator=(const registered&) = delete;
  ~registered() { __cudaUnregisterFatBinary(handle); }

  const fatbin wrapper;
  void* const handle;
};

}  // namespace simulated
