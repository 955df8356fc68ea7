#pragma once

#include <cbank/cbank.hpp>

CBANK_CONSTANT(int, two_headers);
