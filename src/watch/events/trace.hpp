// Trace files: a header line, then one JSON object for each event.
#pragma once

#include <filesystem>
#include <string_view>

#include "files/output_file.hpp"
#include "watch/events/events.hpp"

namespace cbank::watch {

/// Each version only adds events and keys, so earlier ones are read as they are.
inline constexpr std::uint64_t trace_version = 3;

/// Writes a trace beside its destination, and moves it there when it is whole.
class trace_writer {
 public:
  /// Throws `std::system_error`, which names the file.
  explicit trace_writer(const std::filesystem::path& path);

  void write(id process, const event& next);
  /// Throws `std::system_error` if any write failed.
  void commit() { file_.commit(); }

 private:
  files::output_file file_;
};

/// Whether the text may hold the header of a trace.
bool mentions_format(std::string_view text);

/// Whether a file starts like a trace, of any version.
bool is_trace(const std::filesystem::path& path);

}  // namespace cbank::watch
