// Stands in for a watched program: sends a trace's events to `cbank run`, then runs a command.
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "watch/events/channel.hpp"
#include "watch/events/event_json.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test, as it should.
int main(int argc, char** argv) {
  using namespace cbank::watch;
  const char* directory = std::getenv(channel_variable);
  if (argc < 2 || directory == nullptr) return EXIT_FAILURE;
  channel_writer channel(directory);
  std::ifstream trace(argv[1]);
  std::string line;
  std::getline(trace, line);
  while (std::getline(trace, line)) {
    const event next = from_line(line).second;
    if (std::holds_alternative<events::process_end>(next)) break;
    channel.send(next);
  }
  return argc > 2 ? ::execvp(argv[2], argv + 2) : EXIT_SUCCESS;
}
