#pragma once

// A plume of dye in a channel: carried, spread and decaying. This is plain CUDA, with a fault that
// docs/guides/zeros.md finds and mends.

struct Grid {
  int nx, ny;
  float dx, dt;
};

struct Physics {
  float velocity, diffusivity, decay, inflow;
};

static __constant__ Grid grid;
static __constant__ Physics physics;
