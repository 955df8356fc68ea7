// The upload and the launch are separate entry points, which a wrapper in another language calls in
// turn.
static __constant__ int spacing;
static __global__ void span(int cells, int* length) { *length = cells * spacing; }

extern "C" void set_spacing(int value) { cudaMemcpyToSymbol(spacing, &value, sizeof value); }
extern "C" void measure(int cells, int* length) { span<<<1, 1>>>(cells, length); }
