#include "owners/gpu/file.cuh"

const subject::file& subject::second() { return this_file(); }
