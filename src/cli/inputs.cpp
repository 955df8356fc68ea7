#include "cli/inputs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <mutex>

#include "binary/load.hpp"
#include "report/text.hpp"

namespace cbank::cli {
namespace {

using namespace std::chrono_literals;

/// One line on stderr, rewritten in place and erased at the end.
class progress_line {
 public:
  progress_line() = default;
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line() {
    if (width_ > 0) std::fprintf(stderr, "\r%*s\r", width_, "");
  }

  void start(const std::string& path) {
    name_ = report::printable(std::filesystem::path(path).filename().string().substr(0, 50));
    show(0, 1);
  }

  void show(std::size_t done, std::size_t total) {
    if (!on_terminal_) return;
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (now < due_) return;
    due_ = now + 100ms;
    const std::string text = fmt::format("reading {}: {}%", name_, 100 * done / total);
    width_ = std::max(width_, static_cast<int>(text.size()));
    std::fprintf(stderr, "\r%-*s", width_, text.c_str());
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) == 1;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::now() + 300ms;
  std::string name_;
  int width_ = 0;
};

}  // namespace

inputs read_inputs(std::span<const std::string> paths, purpose reason) {
  progress_line progress;
  const binary::read_options options{
      .for_checking = reason == purpose::checking,
      .progress = [&](std::size_t done, std::size_t total) { progress.show(done, total); }};
  binary::inventory found =
      load_paths(paths, options, [&](const std::string& file) { progress.start(file); });
  inputs all{std::move(found.files), {}};
  for (auto& [label, cause] : found.unreadable) {
    all.failures.push_back({std::move(label), std::move(cause)});
  }
  return all;
}

}  // namespace cbank::cli
