#include "report/progress_line.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>

#include "report/text.hpp"

namespace cbank::report {
namespace {

/// A line that has wrapped cannot be rewritten.
std::size_t room_on(int terminal) {
  constexpr std::size_t least = 16;
  winsize size{};
  const bool is_known = ::ioctl(terminal, TIOCGWINSZ, &size) == 0 && size.ws_col != 0;
  return std::max<std::size_t>(is_known ? size.ws_col : 80, least) - 1;
}

}  // namespace

progress_line::progress_line(int descriptor) {
  if (::isatty(descriptor) != 1) return;
  drawer_ = std::jthread([=, this](const std::stop_token& stop) { draw_until(stop, descriptor); });
}

void progress_line::begin(std::string_view activity) {
  const std::scoped_lock lock(mutex_);
  activity_ = activity;
  share_.clear();
}

void progress_line::advance(std::size_t done, std::size_t total) {
  if (!drawer_.joinable()) return;
  const std::scoped_lock lock(mutex_);
  share_ = done < total ? fmt::format(" {}%,", 100 * done / total) : "";
}

void progress_line::draw_until(const std::stop_token& stop, int descriptor) {
  using namespace std::chrono;
  const auto start = steady_clock::now();
  std::condition_variable_any pause;
  int width = 0;
  std::unique_lock lock(mutex_);
  while (!pause.wait_for(lock, stop, 300ms, [&] { return stop.stop_requested(); })) {
    if (activity_.empty()) continue;
    const auto elapsed = duration_cast<seconds>(steady_clock::now() - start);
    const std::string text =
        clipped(fmt::format("{}:{} {} s", activity_, share_, elapsed.count()), room_on(descriptor));
    width = std::max(width, static_cast<int>(text.size()));
    lock.unlock();  // A terminal that has been paused must not hold up the work.
    ::dprintf(descriptor, "\r%-*s", width, text.c_str());
    lock.lock();
  }
  if (width > 0) ::dprintf(descriptor, "\r%*s\r", width, "");
}

}  // namespace cbank::report
