// Tells a signal to the whole process group from one to cbank alone.
//
// Only the second must be passed on to the program, which is in the same group, and nothing in a
// signal says which it was. So an idle child blocks every signal, and cbank asks it whether it got
// the same one.
#pragma once

#include <sys/types.h>

namespace cbank::watch {

class group_witness {
 public:
  /// The caller must have blocked the signals in question. Throws `std::system_error`.
  group_witness();
  group_witness(const group_witness&) = delete;
  group_witness& operator=(const group_witness&) = delete;
  ~group_witness();

  /// Call it once for each signal that arrives.
  [[nodiscard]] bool also_got(int number) const;

 private:
  pid_t pid_ = 0;
  int socket_ = -1;
};

}  // namespace cbank::watch
