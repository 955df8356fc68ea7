// not-analysed. A warning means that code went unchecked altogether; a note, that the rules saw the
// same source in another form, or that they could not tell whether a constant is uploaded.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "check/rules.hpp"
#include "report/text.hpp"
#include "symbols/names.hpp"

namespace cbank::check {
namespace {

using report::counted;
using report::severity;

bool may_have_variables(const binary::image& code) {
  return code.kind == binary::image_kind::lto_ir ||
         std::ranges::any_of(code.variables, [](const binary::variable& variable) {
           return !symbols::is_toolkit_variable(variable.symbol);
         });
}

bool may_have_constants(const binary::image& code) {
  return code.kind == binary::image_kind::lto_ir ||
         std::ranges::any_of(code.variables, [](const binary::variable& variable) {
           return variable.in_bank() && !symbols::is_toolkit_variable(variable.symbol);
         });
}

/// "sim" from "dist/sim-1.2-py3-none-any.whl".
std::string unversioned(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename();
  const auto starts_version = [](char mark, unsigned char next) {
    return (mark == '-' || mark == '_') && std::isdigit(next) != 0;
  };
  return {name.begin(), std::ranges::adjacent_find(name, starts_version)};
}

/// The gaps in one input: a file, or all members of an archive or a package.
struct gaps {
  std::size_t modules = 0;
  std::size_t unread_modules = 0;
  std::size_t foreign_modules = 0;
  std::size_t opaque_files = 0;
  std::set<std::string> unread_architectures;
  std::set<std::string> opaque_content;
  std::string foreign_host;
  std::string package;  ///< Its name without a version, if it is one.
  bool loads_modules = false;
  std::set<const binary::module*> unregistered;
  /// By name, the constants whose uploads are in doubt, and why.
  std::map<std::string, std::string_view> unfollowed;

  void add(const binary::binary_file& file) {
    if (!file.opaque_content.empty()) {
      opaque_content.insert(file.opaque_content);
      ++opaque_files;
    }
    if (!file.member.empty() && !file.path.ends_with(".a")) package = unversioned(file.path);
    loads_modules |= file.loads_modules;
    for (const binary::module& home : file.modules) {
      ++modules;
      if (std::ranges::none_of(home.images, may_have_variables)) continue;
      if (!file.foreign_host.empty()) {
        foreign_host = file.foreign_host;
        ++foreign_modules;
      }
      const bool unread = std::ranges::none_of(home.images, &binary::image::code_read);
      if (unread) ++unread_modules;
      for (const binary::image& code : home.images) {
        if (!code.code_read && (unread ? may_have_variables(code) : may_have_constants(code)))
          unread_architectures.insert(architecture_name(code));
      }
    }
  }

  void add(const std::string& name, const copy& copy, bool set_by_library) {
    if (!copy.declared.in_bank() || !copy.file->foreign_host.empty()) return;
    if (copy.home->stand_ins.empty()) {
      unregistered.insert(copy.home);
      return;
    }
    const binary::stand_in_facts* stand_in = copy.stand_in;
    // With an initial value it needs no upload, and with no reader none matters.
    if (copy.declared.initialised || (copy.readers.empty() && !copy.may_be_read)) return;
    if (stand_in == nullptr) {
      unfollowed[name] = "host code does not register it";
    } else if (stand_in->uploaded || stand_in->set_by_library ||
               (stand_in->declared && set_by_library)) {
      return;
    } else if (stand_in->escapes) {
      unfollowed[name] = "its address goes where it cannot be followed";
    } else if (stand_in->use == binary::host_use::perhaps_written) {
      unfollowed[name] = "it is exported, or named by code that could not be decoded";
    }
  }
};

class gap_writer {
 public:
  gap_writer(const std::string& path, const gaps& found, findings& into)
      : path_(path), found_(found), into_(into) {}

  void describe_device_code() {
    for (const std::string& content : found_.opaque_content) {
      add(severity::warning, fmt::format("this file holds {}, which was not analysed", content),
          cause::closed_form);
    }
    const std::string list = fmt::to_string(fmt::join(found_.unread_architectures, ", "));
    if (found_.unread_modules > 0) {
      add(severity::warning,
          fmt::format("the kernels of {} were not analysed ({})",
                      counted(found_.unread_modules, "module"), list),
          cause::unread_kernels);
    } else if (!list.empty()) {
      add(severity::note,
          fmt::format("the code for {} was not analysed, only that for other architectures", list),
          cause::unread_architecture);
    }
    if (found_.loads_modules) {
      add(severity::note, "device code that this file loads at run time was not analysed",
          cause::run_time_modules);
    }
  }

  void describe_host_code() {
    if (!found_.foreign_host.empty()) {
      add(severity::warning,
          fmt::format("the host code, for {}, was not analysed", found_.foreign_host),
          cause::foreign_host);
    }
    if (!found_.unregistered.empty()) {
      add(severity::note,
          fmt::format("uploads to {} were not analysed",
                      counted(found_.unregistered.size(), "module")),
          cause::no_registration);
    }
    if (found_.unfollowed.empty()) return;
    add(severity::note,
        fmt::format("uploads to {} could be neither found nor ruled out",
                    counted(found_.unfollowed.size(), "constant")),
        cause::unfollowed_uploads);
    for (const auto& [name, why] : found_.unfollowed) {
      if (into_.back().evidence.size() < most_rows)
        into_.back().evidence.push_back({name, std::string(why)});
    }
    shorten(into_.back(), found_.unfollowed.size(), "constants");
  }

 private:
  void add(severity level, std::string message, cause why) {
    report::finding& finding = into_.emplace_back();
    finding.rule = rule_id::not_analysed;
    finding.level = level;
    finding.message = std::move(message);
    finding.facts = {why};
    finding.member = found_.package;
    finding.binary = finding.where.file = path_;
  }

  const std::string& path_;
  const gaps& found_;
  findings& into_;
};

void add_counts(const std::map<std::string, gaps>& all, std::vector<std::string>& into) {
  const auto add = [&](std::string_view before, std::string_view thing, std::string_view after,
                       auto count_in) {
    std::size_t total = 0;
    for (const auto& [path, found] : all) total += count_in(found);
    if (total > 0) into.push_back(fmt::format("{}{}{}", before, counted(total, thing), after));
  };
  add("", "unreadable file", "", [](const gaps& input) { return input.opaque_files; });
  add("the kernels of ", "module", "", [](const gaps& input) { return input.unread_modules; });
  add("older code in ", "input", "", [](const gaps& input) {
    return std::size_t{input.unread_modules == 0 && !input.unread_architectures.empty()};
  });
  add("uploads to ", "module", "",
      [](const gaps& input) { return input.foreign_modules + input.unregistered.size(); });
  add("uploads to ", "constant", "", [](const gaps& input) { return input.unfollowed.size(); });
  add("what ", "input", " may load at run time",
      [](const gaps& input) { return std::size_t{input.loads_modules}; });
}

}  // namespace

void find_gaps(file_list files, std::span<const named_copies> groups, report::results& into) {
  std::map<std::string, gaps> all;
  for (const binary::binary_file& file : files) all[file.path].add(file);
  for (const named_copies& group : groups) {
    const bool set_by_library = group.is_set_by_library();
    for (const copy& copy : group.copies)
      all[copy.file->path].add(group.name, copy, set_by_library);
  }
  std::vector<std::string_view> without_cuda;
  for (const auto& [path, found] : all) {
    gap_writer writer(path, found, into.findings);
    writer.describe_device_code();
    writer.describe_host_code();
    if (found.modules == 0 && found.opaque_files == 0 && !found.loads_modules)
      without_cuda.push_back(path);
  }
  add_counts(all, into.unchecked);
  if (without_cuda.size() == 1)
    into.remarks.push_back(fmt::format("{} has no CUDA code", without_cuda.front()));
  if (without_cuda.size() > 1)
    into.remarks.push_back(counted(without_cuda.size(), "file") + " have no CUDA code");
}

}  // namespace cbank::check
