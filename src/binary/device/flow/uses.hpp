// Collects what device code does with the variables of its image.
#pragma once

#include <map>

#include "binary/model/image.hpp"

namespace cbank::binary {

struct use_set {
  std::map<std::uint32_t, use> uses;
  bool may_read_any = false;

  use& of(std::uint32_t variable);
  void add(const use& more);
  void add(const use_set& more);
  /// Sorts and joins the byte ranges, which `add` only gathers.
  void compact();
  bool empty() const { return uses.empty() && !may_read_any; }
};

/// Keeps the worse of `more` and the fault of its kind that is there.
void add_fault(use& into, const fault& more);

/// Copies a set into a kernel.
void assign(kernel& target, use_set&& all);

}  // namespace cbank::binary
