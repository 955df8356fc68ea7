// What refs and deep copies call.

#include <algorithm>
#include <limits>

#include "runtime/fronts/dispatch.hpp"
#include "runtime/model/catalogue.hpp"

using namespace cbank::runtime;
using cbank::errc;

int cbank_check_index(const cbank_target* target, long long index) noexcept {
  return on_target("ref_to", target, [&](const selection& whole) {
    std::size_t length = whole.target.extent;
    if (whole.is_whole_table()) {
      length = host_store().greatest_length(*whole.constant);
      if (store* const devices = device_store()) {
        length = std::max(length, devices->greatest_length(*whole.constant));
      }
    }
    if (index < 0 || static_cast<std::size_t>(index) >= length) {
      fail(errc::out_of_range, "index ", index, " is outside its ", counted(length, whole.target),
           length == 0 ? ". Set a table before making refs into it" : "");
    }
    if (index >= std::numeric_limits<std::uint32_t>::max()) {
      fail(errc::out_of_range, "index ", index, " does not fit in a ref's 32 bits");
    }
  });
}

int cbank_check_same(const void* given, const void* expected) noexcept {
  return guarded("ref_to", [&] {
    const auto from = catalogue::instance().locate(given);
    const auto to = catalogue::instance().locate(expected);
    if (!from || !to) fail(errc::not_enrolled, "the target is not a cbank constant or table");
    if (from->constant == to->constant && from->offset == to->offset) return;
    with_name_of(*from->constant, [&] {
      fail(errc::invalid_argument, "the result is stored in a CBANK_REF(", to->constant->name(),
           ")");
    });
  });
}

int cbank_deep_copy(const cbank_objects* roots, const cbank_where& to, cbank_block** block,
                    const void** copied_roots) noexcept {
  return guarded("deep_copy", [&] {
    if (roots->count == 0) return;
    std::unique_ptr<block_owner> owner = store_for(to).deep_copy(*roots, to);
    *copied_roots = owner->roots();
    *block = reinterpret_cast<cbank_block*>(owner.release());
  });
}

void cbank_block_release(cbank_block* block) noexcept {
  delete reinterpret_cast<block_owner*>(block);
}
