// Takes the place of cuda/ in a build without the toolkit.

#include "runtime/extras/store.hpp"

namespace cbank::runtime {

store* device_store() { return nullptr; }

}  // namespace cbank::runtime
