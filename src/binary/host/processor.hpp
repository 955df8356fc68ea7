// All that the analysis of host code knows of a processor.
#pragma once

#include <functional>

#include "binary/host/flow/steps.hpp"
#include "binary/host/image.hpp"

namespace cbank::binary {

struct address_range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  bool contains(std::uint64_t address) const { return address - begin < end - begin; }
  auto operator<=>(const address_range&) const = default;
};

/// The code at `place` may name one of the `targets`.
using reference_visitor = std::function<void(std::uint64_t place, address_range targets)>;

/// The two searches look at bytes without decoding them, since a large library has a hundred
/// megabytes of code. Chance can add a reference, but none is missed.
class processor {
 public:
  virtual ~processor() = default;

  virtual host::convention calls() const = 0;

  virtual host::routine lower(const host_function& function) const = 0;

  /// Visits at least the places in `code` that name an address within `wanted`.
  virtual void find_references(const host_image& host, const host_function& code,
                               address_range wanted, const reference_visitor& visit) const = 0;

  /// Visits what a function calls, jumps to or takes the address of, outside itself.
  virtual void find_successors(const host_image& host, const host_function& function,
                               const std::function<void(std::uint64_t)>& visit) const = 0;
};

}  // namespace cbank::binary
