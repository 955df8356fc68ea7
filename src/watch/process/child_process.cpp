#include "watch/process/child_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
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

child_process::held_signals::held_signals() {
  sigfillset(&caught);
  // Job control acts on the whole group, and the shell must see cbank stop with it.
  for (const int number : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) sigdelset(&caught, number);
  ::pthread_sigmask(SIG_BLOCK, &caught, &old_mask);
  // If SIGCHLD were inherited as ignored, the exit status would be thrown away.
  struct sigaction by_default{};
  by_default.sa_handler = SIG_DFL;
  ::sigaction(SIGCHLD, &by_default, &old_child_action);
}

child_process::held_signals::~held_signals() {
  // A late signal was meant for the program, and must not stop the report.
  const timespec at_once{};
  while (::sigtimedwait(&caught, nullptr, &at_once) > 0) {
  }
  restore();
}

void child_process::held_signals::restore() const {
  ::sigaction(SIGCHLD, &old_child_action, nullptr);
  ::pthread_sigmask(SIG_SETMASK, &old_mask, nullptr);
}

child_process::child_process(std::vector<std::string> command,
                             const std::map<std::string, std::string>& extra_environment) {
  std::vector<std::string> environment = environment_with(extra_environment);
  const std::vector<char*> words = pointers_to(command);
  const std::vector<char*> variables = pointers_to(environment);
  const auto fail = [&](int error) {
    throw std::system_error(error, std::generic_category(), "cannot run " + command.at(0));
  };
  std::array<int, 2> error_pipe{};
  if (::pipe2(error_pipe.data(), O_CLOEXEC) != 0) fail(errno);
  // Orphans become this process's children, so that it can tell when the last has gone.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);

  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    signals_.restore();
    if (::getppid() == parent) ::execvpe(words[0], words.data(), variables.data());
    const int error = errno;
    ::_exit(::write(error_pipe[1], &error, sizeof error) > 0 ? 127 : 126);
  }
  int error = pid_ < 0 ? errno : 0;
  ::close(error_pipe[1]);
  if (pid_ > 0 && ::read(error_pipe[0], &error, sizeof error) > 0) ::waitpid(pid_, nullptr, 0);
  ::close(error_pipe[0]);
  if (error != 0) fail(error);
}

void child_process::pass_on(const siginfo_t& signal) const {
  const int number = signal.si_signo;
  // A closed pipe, or a limit on time or file size, has hit cbank itself.
  const bool is_own =
      signal.si_pid == ::getpid() || (signal.si_code == SI_KERNEL && number == SIGXCPU);
  if (number == SIGCHLD || is_own) return;
  const bool got_it_too = witness_ && witness_->also_got(number) && ::getpgid(pid_) == ::getpgrp();
  // A program that signals its parent does not expect an echo.
  if (got_it_too || signal.si_pid == pid_) return;
  if (signal.si_code == SI_QUEUE) {
    ::sigqueue(pid_, number, signal.si_value);
  } else {
    ::kill(pid_, number);
  }
}

std::optional<events::run_end> child_process::wait_for(std::chrono::microseconds limit) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(limit);
  const timespec timeout{seconds.count(), std::chrono::nanoseconds(limit - seconds).count()};
  siginfo_t signal{};
  if (::sigtimedwait(&signals_.caught, &signal, &timeout) > 0) pass_on(signal);

  int status = 0;
  for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) != pid_;) {
    if (ended <= 0) return std::nullopt;
  }
  witness_.reset();
  if (WIFSIGNALED(status)) {
    return events::run_end{.signal = static_cast<std::uint64_t>(WTERMSIG(status))};
  }
  return events::run_end{.status = static_cast<std::uint64_t>(WEXITSTATUS(status))};
}

bool child_process::has_descendants() {
  pid_t ended = 0;
  while ((ended = ::waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return ended == 0;
}

}  // namespace cbank::watch
