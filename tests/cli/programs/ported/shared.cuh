// Constants of the library's: ported whole, ported by half, and never set.
#pragma once
#include <cbank/cbank.hpp>

CBANK_CONSTANT(int, by_set);
CBANK_CONSTANT(int, by_copy_to);
CBANK_CONSTANT(int, by_batch);
CBANK_CONSTANT(int, half_ported);  // expect: error private-copy half_ported
CBANK_CONSTANT(int, never_set);    // expect: warning never-written never_set

void launch();
