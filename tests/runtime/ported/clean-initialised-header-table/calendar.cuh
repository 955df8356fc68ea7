#pragma once

#include "ported/case.cuh"

CBANK_CONSTANT(int[12], month_days, {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31});

int days_before(int month);
