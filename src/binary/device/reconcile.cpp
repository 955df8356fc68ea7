#include "binary/device/reconcile.hpp"

#include <unordered_map>

#include "binary/device/flow/uses.hpp"

namespace cbank::binary {
namespace {

template <class T>
std::unordered_map<std::string_view, std::uint32_t> by_symbol(const std::vector<T>& items) {
  std::unordered_map<std::string_view, std::uint32_t> index;
  for (std::uint32_t i = 0; i < items.size(); ++i) index.emplace(items[i].symbol, i);
  return index;
}

/// `stated` is what the PTX says that the kernel does with constants.
void correct(kernel& guessed, const use_set& stated, const image& cubin) {
  use_set all{.uses = {}, .may_read_any = guessed.may_read_any && stated.may_read_any};
  for (const use& one : guessed.uses) {
    const auto confirmed = stated.uses.find(one.variable);
    const bool is_guess = one.read != certainty::definite &&
                          cubin.variables[one.variable].space == memory_space::constant;
    if (!is_guess || stated.may_read_any || confirmed != stated.uses.end()) all.add(one);
    if (confirmed != stated.uses.end()) all.add(confirmed->second);
  }
  // Without a computed address, a read that only the PTX has was optimised away.
  if (guessed.may_read_any) all.add(stated);
  assign(guessed, std::move(all));
}

void reconcile(image& cubin, const image& ptx) {
  const auto variables = by_symbol(cubin.variables);
  const auto kernels = by_symbol(ptx.kernels);
  for (kernel& guessed : cubin.kernels) {
    const auto twin = kernels.find(guessed.symbol);
    if (twin == kernels.end()) continue;
    use_set stated{.uses = {}, .may_read_any = ptx.kernels[twin->second].may_read_any};
    for (use one : ptx.kernels[twin->second].uses) {
      const variable& target = ptx.variables[one.variable];
      const auto found = variables.find(target.symbol);
      if (found == variables.end() || target.space != memory_space::constant) continue;
      one.variable = found->second;
      one.fixed.clear();
      stated.add(one);
    }
    correct(guessed, stated, cubin);
  }
}

}  // namespace

void reconcile_with_ptx(std::vector<image>& images) {
  const auto distance = [](const image& a, const image& b) {
    return std::max(a.architecture, b.architecture) - std::min(a.architecture, b.architecture);
  };
  for (image& cubin : images) {
    if (cubin.kind != image_kind::cubin || cubin.kernels.empty()) continue;
    const image* nearest = nullptr;
    for (const image& other : images) {
      if (other.kind != image_kind::ptx) continue;
      if (nearest == nullptr || distance(cubin, other) < distance(cubin, *nearest)) {
        nearest = &other;
      }
    }
    if (nearest != nullptr) reconcile(cubin, *nearest);
  }
}

}  // namespace cbank::binary
