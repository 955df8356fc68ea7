#include "runtime/fronts/driver/settings.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <set>
#include <sstream>

#include "isolate/summary.hpp"
#include "runtime/base/failure.hpp"
#include "runtime/base/immortal.hpp"
#include "runtime/base/process.hpp"

namespace cbank::runtime::layer {
namespace {

using isolate::note;
using isolate::note_kind;

std::string value_of(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : "";
}

std::vector<std::string> lines_in(const char* variable) {
  std::vector<std::string> lines;
  std::istringstream in(value_of(variable));
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

struct told_notes {
  std::mutex mutex;
  std::set<std::string> lines;
  std::vector<note> matches;
};

/// The file is opened each time, since a program may close descriptors that it does not know.
bool append_note(const std::string& line) {
  const int file = ::open(given_settings().notes.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return false;
  const bool is_whole =
      ::write(file, line.data(), line.size()) == static_cast<ssize_t>(line.size());
  ::close(file);
  return is_whole;
}

void print(const std::vector<std::string>& lines) {
  for (std::string line : lines) {
    std::ranges::replace_if(line, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    print_warnings(text("cbank isolate: ", line, "\n"));
  }
}

// A program may clear its environment before it starts CUDA.
__attribute__((constructor)) void read_settings() { given_settings(); }

}  // namespace

settings::settings()
    : command(value_of(isolate::command_variable)),
      notes(value_of(isolate::notes_variable)),
      constants(lines_in(isolate::constants_variable)),
      shared(lines_in(isolate::shared_variable)) {}

const settings& given_settings() { return immortal<settings>(); }

void tell(note_kind kind, const std::string& binary, const std::string& name,
          std::string_view why) noexcept {
  guarded("isolate", [&] {
    const note fresh{kind, binary.substr(binary.rfind('/') + 1), name, std::string(why)};
    const std::string line = isolate::to_line(fresh);
    auto& told = immortal<told_notes>();
    const std::scoped_lock lock(told.mutex);
    if (!told.lines.insert(line).second) return;
    if (kind == note_kind::matched) told.matches.push_back(fresh);
    const bool is_collected = append_note(line);
    if (kind == note_kind::failed || is_set("CBANK_VERBOSE", "1") ||
        (kind == note_kind::contended && !is_collected)) {
      print(isolate::summary_of({&fresh, 1}));
    }
  });
}

void tell_of_unmatched() {
  auto& told = immortal<told_notes>();
  const std::scoped_lock lock(told.mutex);
  print(isolate::unmatched_among(given_settings().constants, told.matches));
  print(isolate::unmatched_among(given_settings().shared, told.matches));
}

}  // namespace cbank::runtime::layer
