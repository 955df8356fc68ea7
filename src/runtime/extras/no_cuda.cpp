// Takes the place of device_store.cpp in a build without the toolkit.

#include "runtime/extras/store.hpp"

namespace cbank::runtime {

store* device_store() { return nullptr; }

}  // namespace cbank::runtime
