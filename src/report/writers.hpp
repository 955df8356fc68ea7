// The forms in which findings are written.
#pragma once

#include <string>

#include "report/finding.hpp"
#include "report/text.hpp"

namespace cbank::report {

enum class format { text, json, sarif };

/// The version of every JSON document that cbank writes. Keys may be added within a version.
inline constexpr int json_version = 1;

struct text_style {
  palette paint = {};
  bool shows_all = false;  ///< Else many warnings or notes of one cause get a line each.
};

/// Findings, cures, remarks and a closing count. Failures are only counted: they belong on stderr.
std::string to_text(const results& all, text_style style = {});

std::string to_json(const results& all);

/// SARIF 2.1.0.
std::string to_sarif(const results& all);

std::string render(const results& all, format form, text_style style = {});

}  // namespace cbank::report
