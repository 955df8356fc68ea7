// An entry is the hash of the plan, and then the plan. Its name hashes the binary and cbank itself,
// so that no other build's analysis is trusted.
#include "isolate/plan_cache.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <optional>

#include "files/output_file.hpp"
#include "isolate/planning.hpp"
#include "isolate/private_folder.hpp"
#include "report/progress_line.hpp"
#include "report/text.hpp"

namespace cbank::isolate {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t hash_length = 32;

std::string hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string hash_of(const binary::mapped_file& file) {
  return hash_of(binary::as_text(file.bytes()));
}

void warn_of_cache(std::string_view problem, std::string_view outcome) {
  fmt::print(stderr, "cbank isolate: {}; {}\n", report::printable(problem), outcome);
}

/// Runs `step`, and goes on without the cache if that fails.
template <class Step>
void with_cache(Step step) try {
  step();
} catch (const std::runtime_error& problem) {
  warn_of_cache(problem.what(),
                "the analysis is not cached. Set XDG_CACHE_HOME to a folder of your own");
}

fs::path cache_folder() {
  const auto absolute = [](const char* variable) {
    const char* const path = std::getenv(variable);
    return fs::path(path != nullptr && *path == '/' ? path : "");
  };
  const fs::path given = absolute("XDG_CACHE_HOME");
  if (given.empty() && absolute("HOME").empty()) throw std::runtime_error("HOME is not set");
  return private_folder((given.empty() ? absolute("HOME") / ".cache" : given) / "cbank/plans");
}

std::optional<std::string> read_entry(const fs::path& path) {
  if (!fs::exists(path)) return std::nullopt;
  const binary::mapped_file file(path);
  const std::string_view text = binary::as_text(file.bytes());
  if (text.size() > hash_length && text.starts_with(hash_of(text.substr(hash_length))))
    return std::string(text.substr(hash_length));
  warn_of_cache(path.string() + " is damaged", "the binary is analysed again");
  return std::nullopt;
}

plan plan_with_progress(binary::mapped_file& file, int descriptor) {
  std::error_code ignored;
  const fs::path path = fs::read_symlink(fmt::format("/proc/self/fd/{}", descriptor), ignored);
  report::progress_line progress(STDERR_FILENO);
  progress.begin("cbank isolate: first analysis of " + path.filename().string());
  return make_plan(file);
}

}  // namespace

std::string plan_line(int descriptor) try {
  binary::mapped_file file(descriptor);
  fs::path entry;
  std::optional<std::string> line;
  with_cache([&] {
    const fs::path path =
        cache_folder() / hash_of(hash_of(file) + hash_of(binary::mapped_file("/proc/self/exe")));
    line = read_entry(path);
    entry = path;
  });
  if (line) return *line;
  const std::string fresh = to_line(plan_with_progress(file, descriptor));
  if (!entry.empty()) with_cache([&] { files::write_file(entry, hash_of(fresh) + fresh); });
  return fresh;
} catch (const std::exception& problem) {
  return to_line(plan{problem.what(), false, {}});
}

}  // namespace cbank::isolate
