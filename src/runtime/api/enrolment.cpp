// These run in constructors and destructors, which cannot report a failure. The only one possible
// is a full heap, and ending the program is better than a copy that is silently never written.

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/base/process.hpp"
#include "runtime/registry/other_runtimes.hpp"
#include "runtime/registry/registry.hpp"
#include "runtime/values/store.hpp"

using namespace cbank::runtime;

cbank_enrolment* cbank_enrol(const cbank_declaration* declaration) noexcept {
  announce_runtime();
  cbank_enrolment* only = nullptr;
  registry::instance().enrol({.declared = *declaration}, only);
  return only;
}

void cbank_withdraw(cbank_enrolment* enrolment) noexcept {
  if (record* const ended = registry::instance().withdraw(enrolment)) drop_host_value(*ended);
}

void cbank_enrol_in(cbank_enrolment** file, const cbank_declaration* declaration,
                    const cbank_details* details) noexcept {
  announce_runtime();
  cbank_enrolment fresh{.declared = *declaration};
  std::memcpy(&fresh.details, details, std::min(details->size, sizeof fresh.details));
  registry::instance().enrol(fresh, *file);
}

void cbank_withdraw_all(cbank_enrolment** file) noexcept {
  cbank_enrolment* next = std::exchange(*file, nullptr);
  while (next != nullptr) cbank_withdraw(std::exchange(next, next->earlier));
}

void cbank_close_module(const cbank_module* module) noexcept {
  // From the exit on no address is trusted twice, and a stuck call must not hold the exit up.
  if (!is_exiting()) registry::instance().close(module);
}
