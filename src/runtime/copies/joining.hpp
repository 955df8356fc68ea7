#pragma once

// The one way in which a constant's copies change: no call is using them meanwhile, and a copy that
// joins gets the value first.

#include <mutex>
#include <string_view>

#include "runtime/copies/residence.hpp"

namespace cbank::runtime {

/// While it lives, no call is using the constant, and new ones wait. Pause several constants in the
/// order of their records' addresses.
class pause {
 public:
  explicit pause(residence& state);
  /// For a caller that has the state's lock, and has seen that no other pause is under way. It
  /// frees the lock. `coming` are copies that it will use, which a closing library then waits for.
  pause(residence& state, std::unique_lock<std::mutex>& lock, const copy_list& coming);
  pause(const pause&) = delete;
  pause& operator=(const pause&) = delete;
  ~pause();

  /// Every later write reaches the copy too. The caller has given it the value.
  void add_extra(std::uint64_t serial, CUdeviceptr address) const;
  void remove_extra(CUdeviceptr address) const;

 private:
  void begin(std::unique_lock<std::mutex>& lock, const copy_list& coming);

  residence& state_;
  std::shared_ptr<const copy_list> coming_;
};

/// Fails if any of the graphs exists, since a graph writes only the copies that were there at its
/// capture. `late` goes into the message, and names the new copy and the fix.
void refuse_graphs(const graph_token& graphs, errc kind, std::string_view late);

/// Makes the copies those that the catalogue has now, and fills the new ones.
void refresh(const record& constant, residence& state, context& current, bool capturing);

}  // namespace cbank::runtime
