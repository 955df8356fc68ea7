// What was true when a node was captured. The graph itself keeps none of it.
#pragma once

#include <cuda.h>

#include <optional>
#include <unordered_map>
#include <vector>

#include "watch/inject/modules.hpp"

namespace cbank::watch {

class captures {
 public:
  struct value {
    captured_value reported = {};
    byte_range source = {};  ///< Of an upload made during a capture, if pinned or static.
  };
  struct node {
    id site = 0;
    id kernel = 0;
    std::vector<value> values = {};  ///< For a kernel.
    std::uint64_t source = 0;        ///< For a copy, as is `digest`.
    std::uint64_t digest = 0;
  };

  /// `capture` is the capture that the uploading thread has open, or 0.
  void note_upload(const variable_write& write, id site, id capture, byte_range source);
  void note_kernel(CUstream stream, const modules::kernel_facts& kernel, id site, id capture);
  void note_copy(CUstream stream, std::uint64_t source, std::uint64_t digest, id site);

  /// Returns what is known of a node, and forgets it.
  std::optional<node> take(CUgraphNode handle);
  [[nodiscard]] bool has_nodes() const { return !nodes_.empty(); }

  /// The site of a later captured copy that has the same source and sent `digest`, or 0.
  [[nodiscard]] id site_of_sharer(const node& copy, std::uint64_t digest) const;

 private:
  struct upload {
    value held;
    id capture = 0;
  };

  void add(CUstream stream, node captured);

  std::unordered_map<id, upload> uploads_;  ///< The last to each variable.
  std::unordered_map<CUgraphNode, node> nodes_;
  std::unordered_map<std::uint64_t, node> copies_;  ///< The last from each source.
};

}  // namespace cbank::watch
