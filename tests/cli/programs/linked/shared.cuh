// Built with -rdc, which joins the constants that have external linkage but not the others.
#pragma once

extern __constant__ int joined;
extern __constant__ int forgotten;  // expect: warning never-written forgotten
inline __constant__ int merged;
static __constant__ int still_private;  // expect: error private-copy still_private

__device__ int scaled(int x);
