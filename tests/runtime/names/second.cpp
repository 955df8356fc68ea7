#define FILE_NUMBER 2
#include "names/second.hpp"
#include "names/common.hpp"

CBANK_CONSTANT(int, own_text);
CBANK_CONSTANT(float[8], two_lengths);
CBANK_LOCAL(float[8], taps, {8});
CBANK_DEFINE(int, defined_once, 3);

namespace kit {
CBANK_CONSTANT(int, either_way);
}

seen_values seen_by_second() {
  return {cbank::value(own_text),       cbank::value(local_in_header),
          cbank::value(taps)[0],        kit::key[1],
          kit::scale<float, 2>[1],      kit::unnamed.value,
          cbank::value(kit::either_way)};
}
