// Shows on a terminal that long work goes on.
#pragma once

#include <mutex>
#include <string>
#include <thread>

namespace cbank::report {

/// One line, which is rewritten in place and erased at the end. Short work shows none.
class progress_line {
 public:
  /// It does nothing unless `descriptor` is a terminal.
  explicit progress_line(int descriptor);

  /// As in "reading libsim.so".
  void begin(std::string_view activity);

  /// For the part of an activity that can be counted. Any thread may call it.
  void advance(std::size_t done, std::size_t total);

 private:
  void draw_until(const std::stop_token& stop, int descriptor);

  std::mutex mutex_;
  std::string activity_;
  std::string share_;
  std::jthread drawer_;
};

}  // namespace cbank::report
