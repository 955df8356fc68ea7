#include "cli/output.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "binary/containers/mapped_file.hpp"
#include "binary/load.hpp"
#include "files/output_file.hpp"
#include "report/text.hpp"
#include "watch/events/trace.hpp"

namespace cbank::cli {
namespace {

namespace fs = std::filesystem;

/// Why an existing file must not be replaced, or nothing.
std::string_view objection_to(std::string_view option, const std::string& path,
                              std::span<const std::string> inputs) {
  std::error_code ignored;
  for (const std::string& input : inputs) {
    if (fs::equivalent(path, input, ignored)) return "an input";
  }
  if (option != "--record" && watch::is_trace(path)) return "a trace";
  const binary::mapped_file file(path);
  const std::string_view front = binary::as_text(file.bytes()).substr(0, 4096);
  if (front.starts_with("#!")) return "a script";
  // Nothing that cbank writes holds a NUL.
  const bool is_binary = front.find('\0') != std::string_view::npos;
  return is_binary || binary::is_input(file.bytes()) ? "a binary or PTX" : "";
}

}  // namespace

void require_safe_output(std::string_view option, const std::string& path,
                         std::span<const std::string> inputs) try {
  if (path.empty()) return;
  std::error_code ignored;
  if (!files::descriptor_named(path) && fs::is_regular_file(path, ignored)) {
    const std::string_view objection = objection_to(option, path, inputs);
    if (!objection.empty()) {
      throw std::invalid_argument(
          fmt::format("{} would overwrite {}, which is {}", option, path, objection));
    }
  }
  files::output_file::require_writable(path);
} catch (const binary::input_error& problem) {
  throw std::invalid_argument(fmt::format("{}: {}: {}", option, path, problem.what()));
}

void print_failures(std::span<const report::failure> failures) {
  for (const report::failure& failed : failures) {
    const std::string text = report::clipped(
        failed.file.empty() ? failed.message : failed.file + ": " + failed.message, 1000);
    std::fprintf(stderr, "cbank: %s\n", text.c_str());
  }
}

void publish(std::string_view text, std::span<const report::failure> failures) {
  print_failures(failures);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the report");
  }
}

}  // namespace cbank::cli
