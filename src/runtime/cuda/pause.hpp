#pragma once

// Adds a bank's copies to a constant that the bank shares, and takes them away again.

#include "runtime/cuda/residence.hpp"

namespace cbank::runtime::cuda {

/// While it lives, no call is using the constant, and new ones wait. Pause constants in the order
/// of their records' addresses.
class pause {
 public:
  explicit pause(residence& state);
  pause(const pause&) = delete;
  pause& operator=(const pause&) = delete;
  ~pause();

  bool is_written() const;
  graph_token graphs() const;

  /// Every later write reaches the copy too. It holds the present value already.
  void add_mirror(std::uint64_t bank, CUdeviceptr address) const;
  void remove_mirrors(std::uint64_t bank) const;

 private:
  residence& state_;
};

}  // namespace cbank::runtime::cuda
