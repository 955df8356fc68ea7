#pragma once

#include <cbank/cbank.hpp>

template <class A, class B>
struct pair_of {
  A first;
  B second;
};

namespace sim {

struct settings {
  float dt = 0.25F;
  int steps = 0;
};

CBANK_CONSTANT(settings, params);
CBANK_CONSTANT(settings, untouched);
CBANK_CONSTANT(float[64], weights);
CBANK_CONSTANT(float[3], gravity, {0, 0, -9.8F});
CBANK_CONSTANT((pair_of<int, float>), limits, {3, 4.5F});
CBANK_CONSTANT(int[2][3], grid);
CBANK_CONSTANT(char[8], label);
CBANK_CONSTANT(const float*, samples);
CBANK_CONSTANT(int, early, 1);
CBANK_TABLE(double, transition);
CBANK_BUFFER(int, counts);
CBANK_DECLARE(int, external);

}  // namespace sim

namespace {
CBANK_CONSTANT(int, own, 5);
}

/// Reads in another file.
namespace elsewhere {
float dt();
float weight(int index);
double transition(int index);
int own_value();
int early_value_before_main();
const void* address_of_params();
cbank::handle handle_of_params();
}  // namespace elsewhere
