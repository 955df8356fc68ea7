#pragma once

// What all the nodes of an executable graph use together.

#include <unordered_map>

#include "runtime/owners/nodes.hpp"

namespace cbank::runtime {

using uses_by_node = std::unordered_map<CUgraphNode, std::vector<node_use>>;

struct plan {
  struct load_use {
    load_ref in;
    std::shared_ptr<site> where;
    bank_list banks;
    bool runs_kernel = false;
    bool has_rivals = false;  ///< Its nodes belong to different banks.
    std::vector<std::pair<record*, byte_range>> writes = {};
  };

  explicit plan(const uses_by_node& nodes);

  /// Refuses a graph whose kernels could not get their right values.
  void require_right() const;

  std::vector<load_use> loads;
};

}  // namespace cbank::runtime
