#pragma once

// The runtime calls cudart through the program's own files. Where those link cbank::banks, the call
// comes back through a wrapper, which must not mistake it for one of the program's. The same
// happens to the calls that a static cudart makes to itself, if lld or mold has linked it.

namespace cbank::runtime {

/// While it lives, this thread's calls of cudart are the runtime's own.
class own_call {
 public:
  own_call() noexcept { ++depth; }
  own_call(const own_call&) = delete;
  own_call& operator=(const own_call&) = delete;
  ~own_call() { --depth; }

  static bool is_active() noexcept { return depth != 0; }

 private:
  static inline thread_local int depth = 0;
};

}  // namespace cbank::runtime
