#include "watch/process/child_process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <system_error>

namespace cbank::watch {
namespace {

std::vector<std::string> environment_with(const std::map<std::string, std::string>& extra) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string text = *entry;
    if (!extra.contains(text.substr(0, text.find('=')))) entries.push_back(std::move(text));
  }
  for (const auto& [name, value] : extra) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

child_process::child_process(std::vector<std::string> command,
                             const std::map<std::string, std::string>& extra_environment) {
  std::vector<std::string> environment = environment_with(extra_environment);

  sigemptyset(&caught_);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD}) {
    sigaddset(&caught_, number);
  }
  ::pthread_sigmask(SIG_BLOCK, &caught_, &old_mask_);
  // If SIGCHLD were inherited as ignored, the exit status would be thrown away.
  struct sigaction by_default{};
  by_default.sa_handler = SIG_DFL;
  ::sigaction(SIGCHLD, &by_default, &old_child_action_);

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &old_mask_);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = ::posix_spawnp(&pid_, command.at(0).c_str(), nullptr, &attributes,
                                   pointers_to(command).data(), pointers_to(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    restore_signals();
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  }
}

child_process::~child_process() { restore_signals(); }

void child_process::restore_signals() {
  // A late signal was meant for the program, and must not stop the report.
  const timespec at_once{};
  while (::sigtimedwait(&caught_, nullptr, &at_once) > 0) {
  }
  ::sigaction(SIGCHLD, &old_child_action_, nullptr);
  ::pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr);
}

std::optional<events::run_end> child_process::wait_for(std::chrono::microseconds patience) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(patience);
  const timespec timeout{seconds.count(), std::chrono::nanoseconds(patience - seconds).count()};
  siginfo_t info{};
  const int number = ::sigtimedwait(&caught_, &info, &timeout);
  // The terminal signals the whole foreground group, so the program already has its keystrokes.
  const bool typed = info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
  // A program that signals its own group, or its parent, does not expect an echo.
  if (number > 0 && number != SIGCHLD && !typed && info.si_pid != pid_) ::kill(pid_, number);

  int status = 0;
  if (::waitpid(pid_, &status, WNOHANG) != pid_) return std::nullopt;
  if (WIFSIGNALED(status)) {
    return events::run_end{.signal = static_cast<std::uint64_t>(WTERMSIG(status))};
  }
  return events::run_end{.status = static_cast<std::uint64_t>(WEXITSTATUS(status))};
}

}  // namespace cbank::watch
