#pragma once

#include <cbank/cbank.hpp>

CBANK_CONSTANT(int, level);
CBANK_CONSTANT(int, unread);
CBANK_TABLE(int, rows);

int seen_by_reader();
int seen_through_pointer();
int seen_by_cuda();
