// With library.cpp and files.cpp, a library that isolates a plain constant and one of cbank's.

#include "owners/subject.hpp"

CBANK_ISOLATE("subject::*::gain", "subject::tone");
#if defined(WRONG_PATTERN)
CBANK_ISOLATE(WRONG_PATTERN);
#endif
