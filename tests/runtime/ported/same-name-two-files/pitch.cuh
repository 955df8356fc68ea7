#pragma once

#include "ported/case.cuh"

CBANK_CONSTANT(int, grid_pitch);
