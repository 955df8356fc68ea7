#pragma once

// Singletons that outlast every static destructor.

namespace cbank::runtime {

/// The process's one `T`. It is never destroyed: static destructors in any library may need it.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace cbank::runtime
