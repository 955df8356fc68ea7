// The three forms of `cbank ls`.
#pragma once

#include <span>
#include <string>

#include "cli/inputs.hpp"
#include "report/text.hpp"

namespace cbank::cli {

/// How many banks, and how many constants, are shown for one file without `--all`.
inline constexpr std::size_t usual_rows = 20;

/// What is listed under one heading: a linked file, or the other members of one archive or package.
struct listed_file {
  std::string label;
  std::span<const binary::binary_file> parts;
};
std::vector<listed_file> listed_files(std::span<const binary::binary_file> files);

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

/// "  and 3 more banks; --all shows them", or nothing if all `total` are shown.
std::string left_out(std::size_t total, std::size_t most, std::string_view things);

std::string constants_text(std::span<const binary::binary_file> files, std::size_t most);
std::string listing_text(std::span<const binary::binary_file> files, std::size_t most,
                         report::palette paint);
std::string listing_json(const inputs& read);
std::string bank_map_svg(std::span<const binary::binary_file> files, std::size_t most);

}  // namespace cbank::cli
