// As in a maintainer's static library, nothing refers to this file.

#include <cbank/bank.hpp>

CBANK_ISOLATE("isolated::first", "isolated::s*");

namespace subject {
CBANK_ISOLATE("per_thread::[fs]*", "per_thread::total", "in_turns::first", "in_turns::second");
}
