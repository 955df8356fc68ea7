#pragma once

// Only operations that IEEE 754 rounds exactly, so that the CPU and the GPU agree to the bit.

#include <cbank/cbank.hpp>

#include <cmath>

namespace rays {

struct vec {
  float x, y, z;
};

CBANK_HOST_DEVICE inline vec operator+(vec a, vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
CBANK_HOST_DEVICE inline vec operator-(vec a, vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
CBANK_HOST_DEVICE inline vec operator*(vec a, vec b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
CBANK_HOST_DEVICE inline vec operator*(vec a, float k) { return {a.x * k, a.y * k, a.z * k}; }
CBANK_HOST_DEVICE inline float dot(vec a, vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
CBANK_HOST_DEVICE inline vec unit(vec a) { return a * (1 / sqrtf(dot(a, a))); }
CBANK_HOST_DEVICE inline vec cross(vec a, vec b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

}  // namespace rays
