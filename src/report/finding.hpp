// What the rules of `check` and `run` have to say, apart from how it is shown.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/binary_facts.hpp"
#include "report/facts.hpp"
#include "report/rules.hpp"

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

/// A call of a run that takes part in a fault.
struct call {
  bool is_launch = false;
  /// Its kernel or its variable. Without it, all findings that go through one helper function would
  /// be merged.
  std::string subject = {};
  std::string place = {};

  auto operator<=>(const call&) const = default;
};

/// One fault: what, where and why.
struct finding {
  rule_id rule = rule_id::not_analysed;
  severity level = severity::note;
  std::string symbol = {};  ///< Demangled; empty when no constant can be named.
  std::string message = {};
  std::vector<std::vector<std::string>> evidence = {};  ///< Rows of cells, shown in columns.
  report::facts facts = {};
  location where = {};
  std::uint64_t count = 1;  ///< How often it happened.
  std::vector<related_line> related = {};
  /// The built file that has the fault, even if `where` is in its source.
  std::string binary = {};
  std::string member = {};  ///< In a package, a name for it that is the same in every version.
  std::vector<std::string> also_in = {};        ///< Other built files with the very same finding.
  std::vector<std::string> other_symbols = {};  ///< More variables that the same cause affects.

  // What ties findings of one cause together. See merging.hpp.
  std::vector<call> calls = {};
  std::string unit = {};  ///< The binary, or the two modules, that one fix mends.
};

/// `symbol`, and then `other_symbols`.
std::vector<std::string> symbols_of(const finding& found);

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
  std::vector<binary_facts> binaries = {};  ///< Those that may need a cure.
  std::string program = {};                 ///< The command that was watched, for a shell.
};

}  // namespace cbank::report
