#pragma once

// What the entry points share: the choice of a store, and failures that name their constant.

#include <ranges>

#include "runtime/extras/store.hpp"

namespace cbank::runtime {

inline store& store_for(cbank_where where) {
  if (where.place == CBANK_HOST) return host_store();
  if (store* const devices = device_store()) return *devices;
  fail(errc::no_device, "this libcbank was built without CUDA, and has only cbank::host");
}

inline void write_all(std::span<const update> updates, cbank_where to) {
  with_subject([&] { return names_of(updates | std::views::transform(&update::constant)); },
               [&] { store_for(to).write(updates, to); });
}

/// Plans `target`, runs `work` on the result, and turns any failure into a status that names it.
template <class Work>
int on_target(const char* call, const cbank_target* target, Work work) noexcept {
  return guarded(call, [&] {
    selection planned = plan_selection(*target);
    with_name_of(*planned.constant, [&] { work(planned); });
  });
}

}  // namespace cbank::runtime
