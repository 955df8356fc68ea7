// Starts the program, passes signals on to it, and waits for it and for what it leaves behind.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "watch/events/events.hpp"
#include "watch/process/group_witness.hpp"

namespace cbank::watch {

/// A program that shares this process's terminal and files, and gets each signal sent to it once.
/// It does not outlive this process.
class child_process {
 public:
  /// Looks for the program as a shell does. Throws `std::system_error`, which names it.
  child_process(std::vector<std::string> command,
                const std::map<std::string, std::string>& extra_environment);

  /// Passes signals on for up to `limit`. Gives the outcome once the program has ended.
  std::optional<events::run_end> wait_for(std::chrono::microseconds limit);

  /// Once the program has ended: whether any process that it started is still running.
  [[nodiscard]] static bool has_descendants();

 private:
  /// Blocks signals while it exists, so that `wait_for` can take them.
  struct held_signals {
    held_signals();
    held_signals(const held_signals&) = delete;
    held_signals& operator=(const held_signals&) = delete;
    ~held_signals();
    void restore() const;

    sigset_t caught{};
    sigset_t old_mask{};
    struct sigaction old_child_action{};
  };

  void pass_on(const siginfo_t& signal) const;

  held_signals signals_;
  std::optional<group_witness> witness_{std::in_place};
  pid_t pid_ = 0;
};

}  // namespace cbank::watch
