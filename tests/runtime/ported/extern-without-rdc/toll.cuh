#pragma once

#include "ported/case.cuh"

CBANK_CONSTANT(int, toll_rate);
