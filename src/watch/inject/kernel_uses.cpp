#include "watch/inject/kernel_uses.hpp"

#include "watch/inject/host_memory.hpp"

namespace cbank::watch {
namespace {

/// A `possible` use in the cubin means that this variable's address escapes. That becomes `likely`,
/// since events keep `possible` for a kernel that may read any constant.
certainty translate(certainty level) {
  return level == certainty::possible ? certainty::likely : level;
}

}  // namespace

std::vector<variable_use> uses_of(const binary::kernel& kernel,
                                  std::span<const modules::placement> places) {
  std::vector<variable_use> uses;
  auto listed = kernel.uses.begin();
  for (std::size_t i = 0; i < places.size(); ++i) {
    variable_use use{.variable = places[i].variable};
    if (listed != kernel.uses.end() && listed->variable == i) {
      use.read = translate(listed->read);
      use.written = translate(listed->written);
      use.indexed = listed->indexed || listed->fixed.empty();
      for (const auto [offset, size] : listed->fixed) {
        use.fixed.push_back({offset, std::min(offset + size, places[i].size)});
      }
      for (const auto [offset, size] : listed->guarded)
        use.guarded.push_back({offset, offset + size});
      use.all_guarded = listed->all_guarded;
      ++listed;
    } else if (kernel.may_read_any && places[i].constant) {
      use.read = certainty::possible;
      use.indexed = true;
    } else {
      continue;
    }
    if (use.variable != 0) uses.push_back(std::move(use));
  }
  return uses;
}

std::vector<bool> find_unread(const binary::image& code) {
  const bool is_known =
      code.code_read && std::ranges::none_of(code.kernels, &binary::kernel::may_read_any);
  std::vector<bool> unread(code.variables.size(), is_known);
  for (const binary::kernel& kernel : code.kernels) {
    for (const binary::use& use : kernel.uses) unread[use.variable] = false;
  }
  return unread;
}

std::uint64_t fingerprint_of(const binary::image& code) {
  std::string symbols;
  for (const binary::variable& variable : code.variables)
    symbols.append(variable.symbol).push_back(' ');
  for (const binary::kernel& kernel : code.kernels) symbols.append(kernel.symbol).push_back(' ');
  return digest_of(symbols);
}

}  // namespace cbank::watch
