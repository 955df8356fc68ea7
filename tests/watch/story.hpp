// Writes a process's events by hand.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "report/advice/advice.hpp"
#include "report/merging.hpp"
#include "watch/analysis/analysis.hpp"

namespace cbank::watch {

using lines = std::vector<std::string>;

/// "error race gain" for each finding.
inline lines summarise(const report::results& all) {
  lines found;
  for (const report::finding& finding : all.findings) {
    found.push_back(
        fmt::format("{} {} {}", name_of(finding.level), name_of(finding.rule), finding.symbol));
  }
  return found;
}

/// One context, with a stream of each kind and a module that has the 16-byte constant `gain`.
class story : public testing::Test {
 protected:
  static constexpr id context = 1;
  static constexpr id legacy = 1;
  static constexpr id blocking = 2;
  static constexpr id a = 3;  ///< Non-blocking, as is `b`.
  static constexpr id b = 4;
  static constexpr byte_range whole{0, 16};

  story() {
    tell(events::process_begin{"app"});
    tell(events::context_begin{context});
    tell(events::stream_begin{legacy, context, stream_kind::legacy});
    tell(events::stream_begin{blocking, context, stream_kind::blocking});
    tell(events::stream_begin{a, context, stream_kind::non_blocking});
    tell(events::stream_begin{b, context, stream_kind::non_blocking});
    gain = load({.name = "gain", .size = whole.end});
    reader = reader_of(gain);
  }

  void tell(const event& next) { run.apply(1, next); }

  /// Loads a module with one variable. The two share their id.
  id load(variable_info info, id into = context, const module_source& source = {}) {
    info.variable = ++last_id_;
    tell(events::module_begin{info.variable, into, {info}, source});
    return info.variable;
  }

  id kernel_for(id variable, variable_use use) {
    use.variable = variable;
    tell(events::kernel_info{++last_id_, variable, "void ns::step<1>(int*)", {use}});
    return last_id_;
  }

  id reader_of(id variable) {
    return kernel_for(variable, {.read = certainty::definite, .fixed = {whole}});
  }

  id site_at(std::uint64_t line) {
    tell(events::call_site{++last_id_, {{"app", 0, "main", "src/main.cu", line}}});
    return last_id_;
  }

  void submit(id stream, const operation& step) {
    tell(events::submit{{thread, stream, site}, step});
  }
  void write(id stream, const variable_write& what) { submit(stream, {.writes = {what}}); }
  void set(id stream, id variable, std::uint64_t value) { write(stream, {variable, whole, value}); }
  void upload(id stream, byte_range bytes = whole) { write(stream, {gain, bytes}); }
  void launch(id stream, id kernel = 0) { submit(stream, {.kernel = kernel ? kernel : reader}); }
  void wait_for_all(bool uncertain = false) {
    tell(events::host_wait{scope::context, context, uncertain});
  }

  lines findings() { return summarise(results = run.finish()); }

  /// As the command shows them.
  lines merged() {
    results = run.finish();
    merge_for_each_variable(results.findings);
    merge_by_cause(results.findings);
    return summarise(results);
  }

  lines errors_so_far;
  analysis run{"app",
               [this](const report::finding& error) { errors_so_far.push_back(error.symbol); }};
  report::results results;
  id thread = 1;
  id site = 0;
  id gain = 0;
  id reader = 0;

 private:
  id last_id_ = 0;
};

}  // namespace cbank::watch
