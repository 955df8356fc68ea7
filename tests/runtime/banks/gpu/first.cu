#include "banks/gpu/file.cuh"

const subject::file& subject::first() { return this_file(); }
