// The three forms of `cbank ls`.
#pragma once

#include <span>
#include <string>

#include "cli/inputs.hpp"
#include "report/text.hpp"

namespace cbank::cli {

/// How many banks, and how many constants, are shown for one file without `--all`.
inline constexpr std::size_t usual_rows = 20;

/// One module's bank, for all the architectures on which it has the same constants and size.
struct bank_row {
  const binary::binary_file* file;
  const binary::module* home;
  const binary::image* code;  ///< One of those architectures.
  std::string architectures;
};

/// The banks that are not empty, those of the fullest module first.
std::vector<bank_row> bank_rows(std::span<const binary::binary_file> files);

/// "sm_80 sm_90", or "sm_75 to compute_120 (9)" for many.
std::string describe_architectures(const std::vector<std::string>& names);

std::string listing_text(std::span<const binary::binary_file> files, std::size_t most,
                         report::palette paint);
std::string listing_json(const inputs& read);
std::string bank_map_svg(std::span<const binary::binary_file> files, std::size_t most);

}  // namespace cbank::cli
