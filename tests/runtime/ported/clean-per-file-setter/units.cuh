#pragma once

#include "ported/case.cuh"

CBANK_CONSTANT(int, unit_scale);

int scaled_area(int x);
