// What the rules of `check` and `run` have to say, apart from how it is shown.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cbank::report {

enum class severity { note, warning, error };

std::string_view name_of(severity level);

/// A place that a finding points to: a source line where one is known, else the binary.
struct location {
  std::string file = {};
  std::uint32_t line = 0;  ///< 0 when unknown.
};

/// A second source line that plays a part.
struct related_line {
  location where = {};
  std::string role = {};  ///< "uploaded here".
};

/// One fault, told like a compiler error: what, where, why, and what to do.
struct finding {
  std::string rule = {};
  severity level = severity::note;
  std::string symbol = {};  ///< Demangled; empty when no constant can be named.
  std::string message = {};
  std::vector<std::vector<std::string>> evidence = {};  ///< Rows of cells, shown in columns.
  std::string cause = {};
  std::string fix = {};
  location where = {};
  std::uint64_t count = 1;  ///< How often it happened.
  std::vector<related_line> related = {};
  /// The built file that has the fault, even if `where` is in its source.
  std::string binary = {};
  std::vector<std::string> also_in = {};        ///< Other built files with the very same finding.
  std::vector<std::string> other_symbols = {};  ///< More constants that the same cause affects.
  /// The calls of a run that take part. Findings that share one may have one cause. Never shown.
  std::vector<std::string> calls = {};
};

/// An input that could not be read, or a run that could not be watched.
struct failure {
  std::string file = {};
  std::string message = {};
};

/// Everything that one command has to say.
struct results {
  std::vector<finding> findings = {};
  std::vector<failure> failures = {};
  std::vector<std::string> remarks = {};  ///< Neither faults nor failures: "x has no CUDA code".
  /// For the summary: "3 modules", "uploads to 2 constants".
  std::vector<std::string> unchecked = {};
};

struct rule {
  std::string_view id;
  std::string_view summary;
};

/// The rules of `cbank check` and `cbank run`.
std::span<const rule> rules();

}  // namespace cbank::report
