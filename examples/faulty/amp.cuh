#pragma once

// The fault: every file that includes this header gets an amp_gain of its own.
static __constant__ int amp_gain;

int amplify(int sample);
