// The AArch64 processor, with its standard calling convention.
#pragma once

#include "binary/host/processor.hpp"

namespace cbank::binary {

class aarch64 final : public processor {
 public:
  host::convention calls() const override;
  host::routine lower(const host_function& function) const override;
  void find_references(const host_image& host, const host_function& code, address_range wanted,
                       const reference_visitor& visit) const override;
  void find_successors(const host_image& host, const host_function& function,
                       const std::function<void(std::uint64_t)>& visit) const override;
};

}  // namespace cbank::binary
