// Device addresses, and loading ahead of time.

#include "runtime/extras/tables/table_access.hpp"
#include "runtime/fronts/dispatch.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/lone_copies.hpp"
#include "runtime/owners/owned.hpp"
#include "runtime/owners/shared.hpp"

using namespace cbank::runtime;
using cbank::errc;

namespace {

CUdeviceptr first_byte_of(const selection& source, context& current) {
  record& constant = *source.constant;
  if (const auto copies = claim_if_shared(constant, current, false)) {
    if (!constant.is_table()) {
      note_shared_address(*copies, current);
      return copies->copies->front().address;
    }
    const descriptor table = descriptor_now(*copies, current);
    if (source.target.sliced) require_inside(source, table.length);
    return table.data;
  }
  const queue on(current.own_stream());
  return owned(constant, on).give_address(nullptr);
}

}  // namespace

int cbank_address(const cbank_target* target, const void** address) noexcept {
  return on_target("address", target, [&](const selection& source) {
    context& current = current_context();
    *address = reinterpret_cast<const void*>(first_byte_of(source, current) + source.offset);
  });
}

int cbank_preload() noexcept {
  return guarded("preload", [] {
    context& current = current_context();
    std::exception_ptr no_code;
    bool has_code = false;
    for (record* constant : catalogue::instance().loaded()) {
      const device_variables found = catalogue::instance().variables_of(*constant);
      if (found.in_files.empty() && found.attached.empty()) continue;
      try {
        catalogue::instance().require_usable(*constant);
        claim_to_read(*constant, current, false);
        has_code = true;
      } catch (const failure& caught) {
        // A library for another GPU, or one that has just been unloaded, is no fault of the rest.
        // A wrong size is reported where that constant is used.
        if (caught.code == errc::no_code) {
          no_code = std::current_exception();
        } else if (caught.code != errc::not_enrolled && caught.code != errc::layout_mismatch) {
          throw;
        }
      }
    }
    follow_new_libraries(current);
    if (no_code && !has_code) std::rethrow_exception(no_code);
    // The first staged upload would otherwise stall on these.
    current.resources.take_pinned(1, nullptr);
    current.resources.take_event(nullptr);
  });
}
