// One of the units, by the macro UNIT.

#include <cstring>

#include "owners/units.hpp"
#include "support/nanoseconds.cuh"

namespace UNIT {

using subject::kind;

constexpr kind own = kind::UNIT;

__constant__ int first[4];
__constant__ int second[4];
__constant__ int common[4];
__constant__ const int* link = own == kind::pointing ? first : nullptr;

#if defined(HAS_TOTAL)
__device__ int total;
__device__ int count() { return atomicAdd(&total, first[0]) + first[0]; }
#elif defined(HAS_STATIC)
__device__ int count() {
  static int hidden;
  return atomicAdd(&hidden, first[0]) + first[0];
}
#else
__device__ int count() { return 0; }
#endif

__global__ void look(subject::sight* out, const int* pointer, int microseconds) {
  for (const auto start = nanoseconds(); nanoseconds() - start < 1000U * microseconds;) {
  }
  memcpy(&out->first, first, sizeof first);
  memcpy(&out->second, second, sizeof second);
  memcpy(&out->common, common, sizeof common);
  out->linked = link != nullptr ? *link : 0;
  out->pointed = pointer != nullptr ? *pointer : 0;
  out->total = count();
}

}  // namespace UNIT

template <>
const subject::unit& subject::unit_of<UNIT::own>() {
#if defined(HAS_TOTAL)
  const void* const total = &UNIT::total;
#else
  const void* const total = nullptr;
#endif
  static const unit names{UNIT::first,  UNIT::second,
                          UNIT::common, static_cast<const void*>(&UNIT::link),
                          total,        reinterpret_cast<const void*>(UNIT::look)};
  return names;
}
