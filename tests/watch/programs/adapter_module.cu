// The cubin that adapter_test.cpp loads.
__constant__ long long gain[2];

extern "C" __global__ void reader(long long* out) { *out = gain[0] + gain[1]; }
