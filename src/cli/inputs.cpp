#include "cli/inputs.hpp"

#include <unistd.h>

#include <filesystem>

#include "binary/load.hpp"
#include "report/progress_line.hpp"

namespace cbank::cli {

inputs read_inputs(std::span<const std::string> paths, purpose reason) {
  report::progress_line progress(STDERR_FILENO);
  const binary::read_options options{
      .for_checking = reason == purpose::checking,
      .progress = [&](std::size_t done, std::size_t total) { progress.advance(done, total); }};
  binary::inventory found = load_paths(paths, options, [&](const std::string& file) {
    progress.begin("reading " + std::filesystem::path(file).filename().string());
  });
  inputs all{std::move(found.files), {}};
  for (auto& [label, cause] : found.unreadable) {
    all.failures.push_back({std::move(label), std::move(cause)});
  }
  return all;
}

}  // namespace cbank::cli
