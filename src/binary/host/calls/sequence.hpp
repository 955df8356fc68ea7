// An upload and a launch that relies on it, by their addresses. See `upload_then_launch`.
#pragma once

#include "binary/host/flow/trace.hpp"
#include "binary/model/host_facts.hpp"

namespace cbank::binary::host {

/// The innermost function in which the launch follows the upload.
struct meeting_point {
  std::uint64_t function = 0;
  std::uint64_t site = 0;  ///< Of its call that uploads.
  value offset = {};       ///< Into the variable.
  protection held = protection::none;

  auto operator<=>(const meeting_point&) const = default;
};

struct sequence {
  std::uint64_t upload = 0;  ///< Its site.
  std::uint64_t stub = 0;    ///< Of the kernel.
  /// The nearest exported function that leads there, or else the one that has both upload and
  /// launch.
  std::uint64_t entry = 0;
  protection held = protection::none;
  sharing kind = sharing::per_call;
  std::uint64_t launcher = 0;
  meeting_point met = {};  ///< If it is `per_call`.
  bool can_overlap = true;
};

}  // namespace cbank::binary::host
