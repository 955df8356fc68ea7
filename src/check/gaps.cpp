// not-analysed. A warning means that code went unchecked altogether; a note, that the rules saw the
// same source in another form, or that the input has no host side to check.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "check/rules.hpp"
#include "report/text.hpp"
#include "symbols/names.hpp"

namespace cbank::check {
namespace {

using report::counted;
using report::severity;

bool lacks_handles(const binary::module& home) {
  return home.handles.empty() && std::ranges::any_of(home.images, [](const binary::image& code) {
           return std::ranges::any_of(code.variables, [](const binary::variable& one) {
             return one.in_bank() && !symbols::is_toolkit_variable(one.symbol);
           });
         });
}

/// The gaps in one input: a file, or all members of an archive.
struct gaps {
  std::size_t modules = 0;
  std::size_t unread_modules = 0;
  std::size_t unregistered_modules = 0;
  std::set<std::string> unread_architectures;
  std::set<std::string> opaque_content;
  std::string foreign_host;
  bool loads_modules = false;

  void add(const binary::binary_file& file) {
    if (!file.opaque_content.empty()) opaque_content.insert(file.opaque_content);
    loads_modules |= file.loads_modules;
    for (const binary::module& home : file.modules) {
      ++modules;
      if (!file.foreign_host.empty()) foreign_host = file.foreign_host;
      if (lacks_handles(home)) ++unregistered_modules;
      if (!home.images.empty() && std::ranges::none_of(home.images, &binary::image::code_read)) {
        ++unread_modules;
      }
      for (const binary::image& code : home.images) {
        if (!code.code_read) unread_architectures.insert(architecture_name(code));
      }
    }
  }
};

void describe(const std::string& path, const gaps& found, report::results& into) {
  const auto add = [&](severity level, std::string message, const char* cause, const char* fix) {
    into.findings.push_back({.rule = "not-analysed",
                             .level = level,
                             .message = std::move(message),
                             .cause = cause,
                             .fix = fix,
                             .where = {path}});
  };
  for (const std::string& content : found.opaque_content) {
    add(severity::warning, fmt::format("this file holds {}, which was not analysed", content),
        "cbank reads the fatbins that nvcc and clang put in ELF files.",
        "check the linked program instead");
  }
  if (!found.unread_architectures.empty()) {
    const std::string list = fmt::to_string(fmt::join(found.unread_architectures, ", "));
    const char* cause =
        "cbank decodes PTX and sm_75 to sm_121; LTO-IR is opaque until it is linked.";
    if (found.unread_modules > 0) {
      add(severity::warning,
          fmt::format("the kernels of {} were not analysed ({})",
                      counted(found.unread_modules, "module"), list),
          cause, "check the linked program, or add PTX or a newer architecture to the build");
    } else {
      add(severity::note,
          fmt::format("the code for {} was not analysed, only that for other architectures", list),
          cause, "none is needed unless the source differs by architecture");
    }
  }
  if (!found.foreign_host.empty()) {
    add(severity::warning,
        fmt::format("the host code, for {}, was not analysed", found.foreign_host),
        "private-copy, never-written and split-link need x86-64 host code.",
        "check an x86-64 build, or use cbank run");
  } else if (found.unregistered_modules > 0) {
    add(severity::note,
        fmt::format("uploads to {} were not analysed",
                    counted(found.unregistered_modules, "module")),
        "private-copy, never-written and split-link need the host code that registers a module.",
        "check the linked program, or use cbank run");
  }
  if (found.loads_modules) {
    add(severity::note, "device code that this file loads at run time was not analysed",
        "It calls the driver API to load modules.",
        "check those modules' own files, or use cbank run");
  } else if (found.modules == 0 && found.opaque_content.empty()) {
    into.remarks.push_back(path + " has no CUDA code");
  }
}

}  // namespace

void find_gaps(file_list files, report::results& into) {
  for (const file_list run : by_path(files)) {
    gaps found;
    for (const binary::binary_file& file : run) found.add(file);
    describe(run.front().path, found, into);
  }
}

}  // namespace cbank::check
