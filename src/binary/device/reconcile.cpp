#include "binary/device/reconcile.hpp"

#include <algorithm>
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

bool depends_on_layout(const fault& fault) {
  return fault.kind == fault_kind::misaligned && fault.inferred;
}

/// PTX only predicts where a constant will lie.
void settle_alignment(use& stated, const variable& placed) {
  std::erase_if(stated.faults, [&](const fault& fault) {
    const std::uint64_t address = placed.offset + static_cast<std::uint64_t>(fault.offset);
    return depends_on_layout(fault) && address % alignment_of_load(fault.size) == 0;
  });
  for (fault& fault : stated.faults) fault.inferred = fault.inferred && !depends_on_layout(fault);
}

/// `stated` is what the PTX says that the kernel does with constants.
void correct(kernel& guessed, const use_set& stated, const image& cubin) {
  use_set all{.uses = {}, .may_read_any = guessed.may_read_any && stated.may_read_any};
  for (use use : guessed.uses) {
    const auto confirmed = stated.uses.find(use.variable);
    const bool is_stated = confirmed != stated.uses.end();
    // The PTX comes first, as its lines are those of the loads, which ptxas may merge into others.
    if (is_stated) all.add(confirmed->second);
    if (is_stated && confirmed->second.read == certainty::definite) {
      // PTX also knows best which table a fault is in. Only the cubin knows the table's alignment.
      std::erase_if(use.faults,
                    [](const fault& fault) { return fault.kind != fault_kind::misaligned; });
    }
    const bool is_guess = use.read != certainty::definite &&
                          cubin.variables[use.variable].space == memory_space::constant;
    if (!is_guess || stated.may_read_any || is_stated) all.add(use);
  }
  for (const auto& [index, use] : stated.uses) {
    // Without a computed address, a read that only the PTX has was optimised away.
    if (guessed.may_read_any) all.add(use);
    for (const fault& fault : use.faults) add_fault(all.of(index), fault);
  }
  assign(guessed, std::move(all));
}

void reconcile(image& cubin, const image& ptx) {
  const auto variables = by_symbol(cubin.variables);
  const auto kernels = by_symbol(ptx.kernels);
  for (kernel& guessed : cubin.kernels) {
    const auto in_ptx = kernels.find(guessed.symbol);
    if (in_ptx == kernels.end()) continue;
    use_set stated{.uses = {}, .may_read_any = ptx.kernels[in_ptx->second].may_read_any};
    for (use use : ptx.kernels[in_ptx->second].uses) {
      const variable& target = ptx.variables[use.variable];
      const auto found = variables.find(target.symbol);
      if (found == variables.end() || target.space != memory_space::constant) continue;
      use.variable = found->second;
      use.fixed.clear();
      settle_alignment(use, cubin.variables[use.variable]);
      stated.add(use);
    }
    correct(guessed, stated, cubin);
  }
}

}  // namespace

void reconcile_with_ptx(std::vector<image>& images) {
  const auto distance = [](const image& a, const image& b) {
    return std::max(a.architecture, b.architecture) - std::min(a.architecture, b.architecture);
  };
  bool laid_out = false;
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
    laid_out = true;
  }
  for (image& text : images) {
    if (text.kind != image_kind::ptx || !laid_out) continue;
    for (kernel& user : text.kernels) {
      for (use& use : user.uses) std::erase_if(use.faults, depends_on_layout);
    }
  }
}

}  // namespace cbank::binary
