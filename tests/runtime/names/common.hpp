#pragma once

// Declarations that both files of the names test see.

#include <cbank/cbank.hpp>

CBANK_CONSTANT(int, from_one_header, 1);
CBANK_CONSTANT(int[2], depends_on_file, {1, FILE_NUMBER});
CBANK_CONSTANT(const char*, points_into_file, FILE_NUMBER == 1 ? "one" : "two");
CBANK_LOCAL(int, local_in_header, 1);
CBANK_DECLARE(int, defined_once);

// Without CUDA, these stand for ordinary __constant__ variables.
namespace kit {

static unsigned key[] = {1, 2, 3, 4};
CBANK_SHARE(key);

template <class T, int N>
static T scale[N];
using real = float;
CBANK_SHARE(scale<real, 2>);
CBANK_SHARE(scale<int, 2>);

namespace {
struct {
  int value;
} unnamed;
CBANK_SHARE(unnamed);
}  // namespace

}  // namespace kit

struct seen_values {
  int own_text;
  int local_in_header;
  float taps;
  unsigned key;
  float scale;
  int unnamed;
  int either_way;
};
seen_values seen_by_second();
