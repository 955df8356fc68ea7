#pragma once

#include "ported/case.cuh"

namespace kiln::config {

struct Profile {
  int base;
  int ramp;
  int ceiling;
};

CBANK_CONSTANT(Profile, active, {20, 1, 500});

}  // namespace kiln::config

int temperature_at(int minute);
