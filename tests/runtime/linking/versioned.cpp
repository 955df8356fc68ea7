// A plugin in C++ alone, which is built twice.

#include <cbank/cbank.hpp>

CBANK_CONSTANT(int, version, VERSION);

extern "C" int version_of_plugin() {
  cbank::set(version, 10 * cbank::value(version) + VERSION, cbank::host);
  return cbank::value(version);
}
