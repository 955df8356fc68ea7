#include "watch/process/group_witness.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <limits>
#include <system_error>

namespace cbank::watch {
namespace {

/// The witness may get a signal a little later than cbank: the kernel signals a group's members in
/// turn, and `timeout` signals first cbank, then the group.
constexpr timespec longest_delay{0, 20'000'000};

std::size_t command_line_size() {
  std::ifstream line("/proc/self/cmdline");
  return static_cast<std::size_t>(
      line.ignore(std::numeric_limits<std::streamsize>::max()).gcount());
}

[[noreturn]] void serve(int socket, std::size_t line_size) {
  // Under cbank's name, `pkill cbank` would reach both and look like a signal to the group.
  ::prctl(PR_SET_NAME, "signal-witness");
  std::memset(program_invocation_name, 0, line_size);
  for (int number = 0; ::read(socket, &number, sizeof number) == sizeof number;) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, number);
    const bool got = ::sigtimedwait(&wanted, nullptr, &longest_delay) == number;
    ::send(socket, &got, sizeof got, MSG_NOSIGNAL);
  }
  ::_exit(0);
}

}  // namespace

group_witness::group_witness() {
  const std::size_t line_size = command_line_size();
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot open a socket");
  }
  pid_ = ::fork();
  const int error = errno;
  ::close(ends[pid_ == 0 ? 0 : 1]);
  if (pid_ == 0) serve(ends[1], line_size);
  socket_ = ends[0];
  if (pid_ > 0) return;
  ::close(socket_);
  throw std::system_error(error, std::generic_category(), "cannot start a process");
}

group_witness::~group_witness() {
  // Unlike `close`, this wakes the witness even while a forked child still holds the descriptor.
  ::shutdown(socket_, SHUT_RDWR);
  ::close(socket_);
  ::waitpid(pid_, nullptr, 0);
}

bool group_witness::also_got(int number) const {
  bool got = false;
  return ::send(socket_, &number, sizeof number, MSG_NOSIGNAL) == sizeof number &&
         ::read(socket_, &got, sizeof got) == sizeof got && got;
}

}  // namespace cbank::watch
