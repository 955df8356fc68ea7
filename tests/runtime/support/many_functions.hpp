#pragma once

// PLUS_200 lists `plus<1000>` to `plus<1199>`.

#include <cbank/functions.hpp>

template <int Amount>
CBANK_HOST_DEVICE int plus(int x) {
  return x + Amount;
}

#define PLUS_10(n)                                                                                \
  plus<n##0>, plus<n##1>, plus<n##2>, plus<n##3>, plus<n##4>, plus<n##5>, plus<n##6>, plus<n##7>, \
      plus<n##8>, plus<n##9>
#define PLUS_100(n)                                                                         \
  PLUS_10(n##0), PLUS_10(n##1), PLUS_10(n##2), PLUS_10(n##3), PLUS_10(n##4), PLUS_10(n##5), \
      PLUS_10(n##6), PLUS_10(n##7), PLUS_10(n##8), PLUS_10(n##9)
#define PLUS_200 PLUS_100(10), PLUS_100(11)
