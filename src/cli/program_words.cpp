#include "cli/program_words.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

namespace cbank::cli {

bool starts_a_program(std::string_view command) { return command == "run" || command == "isolate"; }

std::span<char*> program_words(std::span<char*> arguments) {
  if (arguments.size() < 2 || !starts_a_program(arguments[1])) return {};
  return {std::ranges::find(arguments, std::string_view("--")), arguments.end()};
}

std::function<std::vector<std::string>()> add_program_argument(CLI::App& command,
                                                               std::span<char*> from_mark) {
  const auto program = std::make_shared<std::string>();
  command.add_option("PROGRAM", *program, "After --, the program and its arguments")->type_name("");
  // The arguments are taken as left over, since a list option would split one like "[1,2]".
  command.prefix_command();
  // The mark is optional, and a later one is the program's own.
  return [&command, program, from_mark] {
    std::vector<std::string> words = command.remaining();
    if (!words.empty() && words[0].starts_with('-')) {
      throw std::invalid_argument(words[0] + " is not an option of " + command.get_name() +
                                  "; put -- before the program");
    }
    const auto rest = from_mark.subspan(words.empty() && !from_mark.empty() ? 1 : 0);
    if (!program->empty()) words.insert(words.begin(), *program);
    words.insert(words.end(), rest.begin(), rest.end());
    if (words.empty()) throw CLI::RequiredError("PROGRAM");
    return words;
  };
}

void occupy_closed_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(number, F_GETFD) < 0) ::open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

}  // namespace cbank::cli
