#include "cli/isolate_command.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "cli/program_words.hpp"
#include "isolate/environment.hpp"
#include "isolate/plan_cache.hpp"
#include "isolate/summary.hpp"
#include "watch/process/child_process.hpp"

namespace cbank::cli {
namespace {

/// The file to which every process of the program appends its notes.
class notes_file {
 public:
  explicit notes_file(const std::filesystem::path& folder) : path(folder / "notes-XXXXXX") {
    const int made = ::mkstemp(path.data());
    if (made < 0) throw std::system_error(errno, std::generic_category(), "cannot make " + path);
    ::close(made);
  }
  notes_file(const notes_file&) = delete;
  notes_file& operator=(const notes_file&) = delete;
  ~notes_file() { ::unlink(path.c_str()); }

  std::vector<isolate::note> read() const {
    std::vector<isolate::note> all;
    std::ifstream in(path);
    for (std::string line; std::getline(in, line);) {
      // A process that was killed may have left half a line.
      if (nlohmann::json::accept(line)) all.push_back(nlohmann::json::parse(line));
    }
    return all;
  }

  std::string path;
};

/// Returns whether all went as asked.
bool print_summary(const std::vector<isolate::note>& notes, const isolate::choices& chosen) {
  std::vector<std::string> lines = isolate::summary_of(notes);
  if (lines.empty()) lines.emplace_back("the program uploaded to no variable");
  const std::size_t outcomes = lines.size();
  for (const auto* patterns : {&chosen.constants, &chosen.shared})
    std::ranges::move(isolate::unmatched_among(*patterns, notes), std::back_inserter(lines));
  std::signal(SIGPIPE, SIG_IGN);
  for (const std::string& line : lines)
    std::fprintf(stderr, "cbank isolate: %s\n", report::printable(line).c_str());
  return lines.size() == outcomes &&
         std::ranges::count(notes, isolate::note_kind::failed, &isolate::note::kind) == 0;
}

/// So that whoever started cbank sees what the program died of. Its own core is the one to keep.
void die_of(int number) {
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

int run_isolated(const std::vector<std::string>& words, const isolate::choices& chosen) {
  occupy_closed_descriptors();
  isolate::layer_setup setup = isolate::set_layer_up(chosen);
  std::optional<watch::events::run_end> end;
  bool went_well = false;
  {
    const notes_file notes(setup.layer.parent_path());
    setup.environment[isolate::notes_variable] = notes.path;
    watch::child_process program(words, setup.environment);
    while (!end) end = program.wait_for(std::chrono::seconds(1));
    went_well = print_summary(notes.read(), chosen);
  }
  constexpr int shell_signal_base = 128;
  if (const auto number = static_cast<int>(end->signal))
    return die_of(number), shell_signal_base + number;
  return end->status == 0 && !went_well ? exit_bad_input : static_cast<int>(end->status);
}

}  // namespace

void add_isolate_command(CLI::App& app, std::span<char*> from_mark, int& status) {
  const auto chosen = std::make_shared<isolate::choices>();
  CLI::App& command = *app.add_subcommand(
      "isolate", "Run a program so that each thread's kernels read that thread's uploads");
  const auto add_patterns = [&](const char* name, std::vector<std::string>& into,
                                const char* help) {
    command.add_option(name, into, help)->type_name("PATTERN")->allow_extra_args(false);
  };
  add_patterns("--constant", chosen->constants,
               "Also give each thread its own value of these variables; repeatable");
  add_patterns("--shared", chosen->shared, "Leave these variables shared; repeatable");
  // For the layer, which passes a binary as standard input, and for the Python package.
  const CLI::Option* const plan = command.add_flag("--plan")->group("");
  const CLI::Option* const environment = command.add_flag("--environment")->group("");
  command.callback([=, words = add_program_argument(command, from_mark), &status] {
    if (plan->count() != 0) return publish(isolate::plan_line(STDIN_FILENO), {});
    if (environment->count() == 0) return void(status = run_isolated(words(), *chosen));
    const isolate::layer_setup setup = isolate::set_layer_up(*chosen);
    std::string text = setup.layer.string() + '\0';
    for (const auto& [name, value] : setup.environment)
      text.append(name).append("=").append(value).push_back('\0');
    publish(text, {});
  });
}

}  // namespace cbank::cli
