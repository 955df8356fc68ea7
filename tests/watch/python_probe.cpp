// Lets python_test.py see its own stack as the watcher does.
#include <array>

#include "watch/inject/python_stack.hpp"

/// One line for each frame, innermost first.
extern "C" const char* python_stack() {
  using namespace cbank::watch;
  thread_local std::string text;
  text.clear();
  std::array<python_frame, 48> frames{};
  for (const python_frame& raw : std::span(frames).first(read_python_stack(frames))) {
    const stack_frame frame = describe(raw);
    text += frame.file + ":" + std::to_string(frame.line) + " " + frame.function + "\n";
  }
  return text.c_str();
}
