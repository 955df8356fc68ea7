// These run in constructors and destructors, which cannot report a failure. The only one possible
// is a full heap, and ending the program is better than a copy that is silently never written.

#include "runtime/extras/store.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/model/other_runtimes.hpp"

using namespace cbank::runtime;

void cbank_declare(cbank_module** file, const cbank_declaration* declaration) noexcept {
  announce_runtime();
  catalogue::instance().declare(*declaration, *file);
}

void cbank_end_file(cbank_module** file) noexcept {
  for (record* ended : catalogue::instance().end_file(*file)) drop_host_value(*ended);
}
