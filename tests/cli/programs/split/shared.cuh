// Built with -rdc, and with a device link for each file.
#pragma once

inline __constant__ int level;  // expect: error split-link level
inline __constant__ int fixed = 4;
template <class T>
__constant__ T generic;  // expect: error split-link generic<int>

void launch_other();
