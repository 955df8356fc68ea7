// How events get from watched processes to `cbank run`.
//
// Each process maps a ring buffer in a private directory. Sending makes no system call, and what
// was sent survives a crash. Each side learns that the other has gone from a file lock, which the
// kernel drops however a process ends. A process that cannot make its ring says so on a socket that
// needs no file.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include "watch/events/events.hpp"

namespace cbank::watch {

/// The environment variable that tells a process where the directory is.
inline constexpr const char* channel_variable = "CBANK_WATCH_DIRECTORY";

/// The end in a watched process. It holds no file descriptor, and a forked child does not get it.
class channel_writer {
 public:
  /// Throws `std::system_error`.
  explicit channel_writer(const std::filesystem::path& directory);
  ~channel_writer();

  /// Waits while the ring is full. False once the reader has gone. Not for two threads at once.
  bool send(const event& next);

 private:
  struct state;
  std::unique_ptr<state> state_;
};

/// Tells the reader why this process has no `channel_writer`. False if that fails too.
bool report_loss(const std::filesystem::path& directory, std::string_view message);

/// The end in `cbank run`. It creates the directory, and removes it.
class channel_reader {
 public:
  using receiver = std::function<void(id process, event& next)>;

  /// Throws `std::system_error`.
  explicit channel_reader(receiver receive);
  ~channel_reader();

  [[nodiscard]] const std::filesystem::path& directory() const;

  /// Passes on what has arrived, a `process_end` for each process that has gone, and a
  /// `lost_process` for each that could not connect. True if more is probably waiting.
  bool poll();

  /// Whether a process still had its ring at the last poll.
  [[nodiscard]] bool has_writers() const;

  /// Polls once more, then ends the processes that still run.
  void close();

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace cbank::watch
