#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "watch/events/events.hpp"

namespace cbank::watch {

/// A program that shares this process's terminal and files, and gets the signals sent to it.
class child_process {
 public:
  /// Looks for the program as a shell does. Throws `std::system_error`, which names it.
  child_process(std::vector<std::string> command,
                const std::map<std::string, std::string>& extra_environment);
  child_process(const child_process&) = delete;
  child_process& operator=(const child_process&) = delete;
  ~child_process();

  /// Passes signals on for up to `patience`. Gives the outcome once the program has ended.
  std::optional<events::run_end> wait_for(std::chrono::microseconds patience);

 private:
  void restore_signals();

  pid_t pid_ = 0;
  sigset_t caught_{};
  sigset_t old_mask_{};
  struct sigaction old_child_action_{};
};

}  // namespace cbank::watch
