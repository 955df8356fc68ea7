// The subcommands that need no GPU. Each returns the exit status.
#pragma once

#include <string>
#include <vector>

#include "binary/model/image.hpp"
#include "cli/acceptance.hpp"
#include "report/writers.hpp"

namespace cbank::cli {

struct ls_options {
  std::vector<std::string> paths;
  report::format format = report::format::text;
  bool all = false;
  std::string svg;
};
int ls_command(const ls_options& options);

struct check_options {
  std::vector<std::string> paths;
  report::format format = report::format::text;
  std::uint64_t budget = binary::bank_capacity;
  report::severity fail_on = report::severity::warning;
  bool all = false;
  acceptance_options accepted;
};
int check_command(const check_options& options);

struct diff_options {
  std::string before;
  std::string after;
  report::format format = report::format::text;
  bool exit_code = false;
};
int diff_command(const diff_options& options);

struct explain_options {
  std::string rule;
};
int explain_command(const explain_options& options);

struct trim_options {
  std::vector<std::string> paths;
  bool dry_run = false;
};
int trim_command(const trim_options& options);

}  // namespace cbank::cli
