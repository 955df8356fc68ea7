// A C++ library whose constants Python finds.

#include <cbank/cbank.hpp>

namespace sim {
CBANK_CONSTANT(float[3], gravity, {0, 0, -10});
CBANK_CONSTANT(int, steps);
CBANK_TABLE(double, rates);
}  // namespace sim

extern "C" int steps_on_device() { return cbank::get(sim::steps); }
