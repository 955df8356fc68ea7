#include "owners/gpu/file.cuh"

const subject::file& subject::first() { return this_file(); }
