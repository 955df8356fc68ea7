#include "runtime/cuda/fill_plan.hpp"

#include <algorithm>

#include "runtime/cuda/module_variables.hpp"

namespace cbank::runtime::cuda {
namespace {

bool lists(const copy_list& all, const device_copy& one) {
  return std::ranges::binary_search(all, one.serial, {}, &device_copy::serial);
}

bool is_declared(const device_copy& one) { return one.buffer == 0 && one.serial != spare_serial; }

template <class Wanted>
CUdeviceptr first_of(const copy_list& all, Wanted wanted) {
  const auto found =
      std::ranges::find_if(all, [&](const auto& one) { return wanted(one) && is_loaded(one); });
  return found != all.end() ? found->address : 0;
}

}  // namespace

fill_plan plan_fill(const record& constant, const copy_list& before, const resolution& now,
                    bool written) {
  fill_plan plan;
  plan.source = first_of(before, [&](const device_copy& one) {
    return lists(now.copies, one) ||
           (written && (one.serial == spare_serial || lists(now.leaving, one)));
  });
  plan.written = written && (plan.source != 0 || constant.is_table());
  for (const device_copy& one : now.copies) {
    if (!lists(before, one) && (plan.written || !is_declared(one)))
      plan.late.push_back(one.address);
  }
  if (plan.late.empty() || plan.source != 0 || constant.is_table()) return plan;
  plan.source = first_of(now.copies, is_declared);
  if (plan.source == 0 && now.initial.empty()) {
    plan.source = first_of(now.copies, [](const device_copy& one) { return one.buffer != 0; });
    std::erase(plan.late, plan.source);
  }
  return plan;
}

}  // namespace cbank::runtime::cuda
