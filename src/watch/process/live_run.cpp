#include "watch/process/live_run.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <map>
#include <optional>
#include <thread>

#include "binary/containers/mapped_file.hpp"
#include "symbols/bank_mark.hpp"
#include "watch/analysis/analysis.hpp"
#include "watch/events/channel.hpp"
#include "watch/events/trace.hpp"
#include "watch/process/child_process.hpp"
#include "watch/process/symbolizer.hpp"

namespace cbank::watch {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";

/// How long the processes that a program leaves behind get to end. Helpers need a moment.
constexpr auto grace = 3s;

/// Why no program could be watched here, or nothing. CUDA silently ignores an injected library that
/// it cannot load.
std::string find_obstacle(const fs::path& watcher) {
  if (!fs::exists(watcher)) {
    return fmt::format("{} is missing; it is built only with CUDA 13 or later and its CUPTI",
                       watcher.filename().string());
  }
  void* library = ::dlopen(watcher.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    const std::string why = ::dlerror();
    if (why.starts_with("libcuda.so")) return "no GPU, or no NVIDIA driver (" + why + ")";
    if (why.starts_with("libcupti.so")) {
      return "no CUPTI (" + why +
             "); add its folder to LD_LIBRARY_PATH, or with pip's cbank, pip install "
             "'cbank[cupti]'";
    }
    return "cannot load the watcher (" + why + ")";
  }
  const auto ask = reinterpret_cast<const char* (*)()>(::dlsym(library, "cbank_watch_obstacle"));
  return ask != nullptr ? ask() : watcher.string() + " is not cbank's watcher";
}

/// A program may have removed its library by now.
bool has_banks(const std::string& path) try {
  return symbols::links_banks(binary::as_text(binary::mapped_file(path).bytes()));
} catch (const binary::input_error&) {
  return false;
}

/// Names call sites, records events and analyses them. A fault here must not stop the program.
class event_pipeline {
 public:
  explicit event_pipeline(const run_request& request)
      : program_(fs::path(request.command.at(0)).filename()),
        describe_(request.describe),
        analysis_(program_, request.on_error) {
    if (!request.record.empty()) trace_.emplace(request.record);
  }

  void take(id process, event& next) {
    std::visit(
        [&](auto& fields) {
          if constexpr (requires { fields.frames; }) symbolizer_.resolve(fields);
          if constexpr (requires { fields.place; }) symbolizer_.resolve(fields.place);
          if constexpr (requires { fields.source.object; }) drop_folder(fields.source.object);
        },
        next);
    if (trace_) trace_->write(process, next);
    analysis_.apply(process, next);
  }

  [[nodiscard]] bool watched_anything() const { return analysis_.watched_anything(); }

  /// Runs `step`, and turns its exception into a failure.
  template <class Step>
  bool attempt(const Step& step) {
    try {
      step();
      return true;
    } catch (const std::exception& error) {
      failures_.push_back({program_, error.what()});
      return false;
    }
  }

  report::results finish(event last) {
    attempt([&] { describe_binaries(); });
    take(0, last);
    if (trace_) attempt([&] { trace_->commit(); });
    report::results all = analysis_.finish();
    all.failures.insert(all.failures.end(), failures_.begin(), failures_.end());
    return all;
  }

 private:
  /// A second binary of the same name keeps its folder, since it needs a cure of its own.
  void drop_folder(std::string& object) {
    if (object.empty()) return;
    const std::string path = std::exchange(object, fs::path(object).filename());
    if (paths_.try_emplace(object, path).first->second != path) paths_[object = path] = path;
  }

  void describe_binaries() {
    for (const auto& [object, is_needed] : analysis_.end_processes()) {
      const auto path = paths_.find(object);
      if (path == paths_.end() || !describe_ || !(is_needed || has_banks(path->second))) continue;
      const std::optional<report::binary_facts> known = describe_(path->second);
      if (!known) continue;
      events::binary_evidence read{object, known->has_banks, known->has_own_runtime};
      for (const report::variable_facts& variable : known->variables)
        read.variables.push_back({variable});
      event next = std::move(read);
      take(0, next);
    }
  }

  std::string program_;
  decltype(run_request::describe) describe_;
  std::map<std::string, std::string> paths_;  ///< Of binaries with modules, by file name.
  symbolizer symbolizer_;
  std::optional<trace_writer> trace_;
  analysis analysis_;
  std::vector<report::failure> failures_;
};

}  // namespace

run_outcome run_watched(const run_request& request) {
  if (const char* other = std::getenv(injection_variable); other != nullptr && *other != '\0') {
    throw std::runtime_error(
        fmt::format("another tool is already injected ({}={}), and CUDA takes only one",
                    injection_variable, other));
  }
  event_pipeline pipeline(request);
  std::optional<channel_reader> channel(
      std::in_place, [&](id process, event& next) { pipeline.take(process, next); });
  child_process program(request.command, {{injection_variable, fs::absolute(request.watcher)},
                                          {channel_variable, channel->directory()}});
  const auto poll = [&] {
    bool busy = false;
    // Without its reader, the watcher lets the program run on alone.
    if (channel && !pipeline.attempt([&] { busy = channel->poll(); })) channel.reset();
    return busy ? 0ms : 2ms;
  };
  std::optional<events::run_end> end;
  while (!end) end = program.wait_for(poll());
  const auto deadline = std::chrono::steady_clock::now() + grace;
  // A ring's lock goes with its process's memory, which the kernel may free after `waitpid`
  // returns.
  const auto is_any_left = [&] {
    return child_process::has_descendants() || (channel && channel->has_writers());
  };
  for (auto pause = poll(); is_any_left() && std::chrono::steady_clock::now() < deadline;
       pause = poll()) {
    std::this_thread::sleep_for(pause);
  }
  event left = events::lost_process{};
  if (child_process::has_descendants()) pipeline.take(0, left);
  if (channel) pipeline.attempt([&] { channel->close(); });
  if (!pipeline.watched_anything()) end->obstacle = find_obstacle(request.watcher);

  constexpr std::uint64_t shell_signal_base = 128;
  const std::uint64_t status = end->signal != 0 ? shell_signal_base + end->signal : end->status;
  return {pipeline.finish(*end), static_cast<int>(status)};
}

fs::path default_watcher() {
  const fs::path directory = fs::read_symlink("/proc/self/exe").parent_path();
  return (directory / CBANK_WATCHER_FROM_BINDIR).lexically_normal();
}

}  // namespace cbank::watch
