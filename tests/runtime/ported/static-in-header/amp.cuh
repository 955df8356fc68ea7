#pragma once

#include "ported/case.cuh"

CBANK_CONSTANT(int, amp_gain);

int amplify(int x);
