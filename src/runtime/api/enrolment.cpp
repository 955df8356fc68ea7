// These run in constructors and destructors, which cannot report a failure. The only one possible
// is a full heap, and ending the program is better than a copy that is silently never written.

#include "runtime/base/process.hpp"
#include "runtime/registry/other_runtimes.hpp"
#include "runtime/registry/registry.hpp"

using namespace cbank::runtime;

cbank_enrolment* cbank_enrol(const cbank_declaration* declaration) noexcept {
  announce_runtime();
  return registry::instance().enrol(*declaration);
}

void cbank_withdraw(cbank_enrolment* enrolment) noexcept {
  registry::instance().withdraw(enrolment);
}

void cbank_close_module(const cbank_module* module) noexcept {
  // Device calls are refused from the exit on, and one that is stuck must not hold the exit up.
  if (!is_exiting()) registry::instance().close(module);
}
