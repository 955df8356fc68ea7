#include "runtime/copies/fill_plan.hpp"

#include <algorithm>

namespace cbank::runtime {
namespace {

bool lists(const copy_list& all, const device_copy& copy) {
  return copy.in != device_copy::place::extra &&
         std::ranges::binary_search(all.begin(), first_extra_in(all), copy.serial, {},
                                    &device_copy::serial);
}

bool is_declared(const device_copy& copy) { return copy.in == device_copy::place::file; }

template <class Wanted>
CUdeviceptr first_of(const copy_list& all, Wanted wanted) {
  const auto found =
      std::ranges::find_if(all, [&](const auto& copy) { return wanted(copy) && is_loaded(copy); });
  return found != all.end() ? found->address : 0;
}

}  // namespace

fill_plan plan_fill(const record& constant, const copy_list& before, const resolution& now,
                    bool written) {
  fill_plan plan;
  plan.source = first_of(before, [&](const device_copy& copy) {
    return lists(now.copies, copy) ||
           (written && (copy.in == device_copy::place::spare || lists(now.leaving, copy)));
  });
  plan.written = written && (plan.source != 0 || constant.is_table());
  for (const device_copy& copy : now.copies) {
    if (!lists(before, copy) && (plan.written || !is_declared(copy)))
      plan.late.push_back(copy.address);
  }
  if (plan.late.empty() || plan.source != 0 || constant.is_table()) return plan;
  plan.source = first_of(now.copies, is_declared);
  if (plan.source == 0 && now.initial.empty()) {
    plan.source = first_of(now.copies, [](const device_copy& copy) {
      return copy.in == device_copy::place::attached;
    });
    std::erase(plan.late, plan.source);
  }
  return plan;
}

}  // namespace cbank::runtime
