#include <gmock/gmock.h>
#include <pty.h>
#include <unistd.h>

#include <string>

#include "report/progress_line.hpp"

namespace cbank::report {
namespace {

using testing::HasSubstr;
using testing::Not;

class terminal {
 public:
  explicit terminal(unsigned short columns) {
    const winsize size{24, columns, 0, 0};
    EXPECT_EQ(::openpty(&screen_, &program, nullptr, nullptr, &size), 0);
  }
  terminal(const terminal&) = delete;
  terminal& operator=(const terminal&) = delete;
  ~terminal() { ::close(screen_), ::close(program); }

  /// Waits for `last`, and gives all that has come since the previous call.
  std::string read_until(std::string_view last) const {
    std::string text;
    for (char byte = 0; !text.ends_with(last) && ::read(screen_, &byte, 1) == 1;) text += byte;
    return text;
  }

  int program = -1;

 private:
  int screen_ = -1;
};

TEST(progress, goes_on_while_nothing_is_counted_and_is_erased) {
  const terminal shown(80);
  {
    progress_line progress(shown.program);
    progress.begin("reading a\x1b[2J.so");
    progress.advance(1, 4);
    EXPECT_THAT(shown.read_until("25%, "), HasSubstr("\rreading a\\x1b[2J.so: 25%, "));
    progress.begin("reading b.so");
    shown.read_until("b.so: ");
    EXPECT_THAT(shown.read_until("b.so: "), Not(HasSubstr("%")));
  }
  EXPECT_THAT(shown.read_until(std::string(20, ' ') + '\r'), Not(HasSubstr("\n")));
}

TEST(progress, fits_a_narrow_terminal) {
  const terminal shown(30);
  progress_line progress(shown.program);
  progress.begin(std::string(100, 'x'));
  EXPECT_EQ(shown.read_until(" s").size(), 30U);
}

}  // namespace
}  // namespace cbank::report
