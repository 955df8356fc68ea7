// The addresses among a kernel's arguments: a variable's, pinned memory's, or a stand-in's.
#pragma once

#include <vector>

#include "watch/inject/allocations.hpp"
#include "watch/inject/stand_ins.hpp"

namespace cbank::watch {

/// In either of the forms that `cuLaunchKernel` takes.
struct kernel_arguments {
  void** pointers = nullptr;
  void** extra = nullptr;
};

class argument_reader {
 public:
  argument_reader(const modules& loaded, allocations& known, stand_ins& known_stand_ins)
      : modules_(loaded), allocations_(known), stand_ins_(known_stand_ins) {}

  /// Gives a possible write for each variable whose address the kernel gets.
  std::vector<variable_write> read(const modules::kernel_facts& kernel, kernel_arguments given,
                                   const origin& from);

 private:
  const modules& modules_;
  allocations& allocations_;
  stand_ins& stand_ins_;
};

}  // namespace cbank::watch
