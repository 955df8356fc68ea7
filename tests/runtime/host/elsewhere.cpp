// A second file that includes the same declarations.

#include "host/declared.hpp"

namespace sim {
CBANK_DEFINE(int, external, 41);
}

CBANK_CONSTANT(double, two_types);

namespace {

const int early_seen = [] {  // NOLINT(bugprone-throwing-static-initialization)
  cbank::set(sim::early, cbank::value(sim::early) + 1, cbank::host);
  return cbank::value(sim::early);
}();

}  // namespace

namespace elsewhere {
float dt() { return cbank::value(sim::params).dt; }
float weight(int index) { return cbank::value(sim::weights)[index]; }
double transition(int index) { return cbank::value(sim::transition)[index]; }
int own_value() { return cbank::value(own); }
int early_value_before_main() { return early_seen; }
const void* address_of_params() { return &sim::params; }
cbank::handle handle_of_params() { return cbank::handle_of(sim::params); }
}  // namespace elsewhere
