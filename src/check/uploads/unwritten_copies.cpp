// private-copy and never-written. Both start from a copy that a kernel reads and that nothing can
// write. If a copy of the same name is written, the two were almost surely meant to be one. That is
// an error only when no doubt remains; otherwise the finding is lowered and names the doubt.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "check/uploads/rules.hpp"
#include "symbols/names.hpp"

namespace cbank::check {
namespace {

using binary::certainty;
using binary::file_kind;
using binary::host_use;
using report::severity;

/// Whether the library takes it for one constant with the others of its name.
bool is_joined(const copy& copy) {
  return copy.stand_in != nullptr && copy.stand_in->declared && !copy.stand_in->declared->is_local;
}

/// Whether it is in a linked file with cbank::static.
bool has_own_runtime(const copy& copy) {
  return copy.file->kind != file_kind::object && copy.stand_in != nullptr &&
         copy.stand_in->declared && copy.stand_in->declared->is_static;
}

bool may_be_set_by_library(const copy& copy) {
  return is_joined(copy) && (copy.stand_in->set_by_library || copy.stand_in->escapes);
}

/// Whether this very copy is written, and not through the library.
bool is_written(const copy& copy) {
  if (is_joined(copy)) return copy.stand_in->uploaded;
  return (copy.stand_in != nullptr && copy.stand_in->use == host_use::written) ||
         copy.written_on_device == certainty::definite;
}

bool is_unwritten(const copy& copy) {
  return copy.stand_in != nullptr && copy.stand_in->use < host_use::perhaps_written &&
         !mistakes_stand_in(copy) && copy.written_on_device == certainty::no &&
         (copy.is_constant() || !copy.declared.address_stored);
}

/// How likely two files are to be parts of one program.
enum class kinship { none, assumed, known };

kinship kinship_of(const binary::binary_file& a, const binary::binary_file& b) {
  if (&a == &b) return kinship::known;
  if (a.kind == file_kind::object || b.kind == file_kind::object) {
    return a.kind == b.kind ? kinship::assumed : kinship::none;
  }
  const auto links_to = [](const binary::binary_file& user, const binary::binary_file& library) {
    return std::ranges::find(user.libraries, library.library_name) != user.libraries.end();
  };
  if (links_to(a, b) || links_to(b, a)) return kinship::known;
  const bool plugin = a.kind == file_kind::shared_library || b.kind == file_kind::shared_library;
  return plugin ? kinship::assumed : kinship::none;
}

/// The written copies of one name.
class written_copies {
 public:
  explicit written_copies(const named_copies& group) {
    std::set<std::pair<const binary::binary_file*, std::uint64_t>> seen;
    for (const copy& copy : group.copies) {
      if (!is_written(copy)) continue;
      // All objects are related alike, so one of each size serves for them all.
      const bool object = copy.file->kind == file_kind::object;
      if (seen.emplace(object ? nullptr : copy.file, copy.declared.size).second) {
        candidates_.push_back(&copy);
      }
    }
  }

  /// The one most surely meant to be the same as `unwritten`.
  const copy* sibling_of(const copy& unwritten) const {
    const auto rank = [&](const copy* other) {
      return std::pair(kinship_of(*unwritten.file, *other->file),
                       other->declared.size == unwritten.declared.size);
    };
    const auto best = std::ranges::max_element(candidates_, {}, rank);
    return best == candidates_.end() || rank(*best).first == kinship::none ? nullptr : *best;
  }

 private:
  std::vector<const copy*> candidates_;
};

bool is_launched(const copy& copy, const reader& by) {
  const auto found = copy.home->launchable.find(by.kernel);
  return found != copy.home->launchable.end() && found->second;
}

/// The surest reader, and among those one that is launched.
const reader& chief_reader(const copy& copy) {
  return *std::ranges::max_element(copy.readers, {}, [&](const reader& by) {
    return std::pair(by.read, is_launched(copy, by));
  });
}

std::string describe_writes(const copy& copy) {
  const auto in = [&](std::string_view action) {
    const std::string& function = copy.stand_in->function;
    return function.empty() ? fmt::format("{} by the host", action)
                            : fmt::format("{} in {}", action, symbols::short_name(function));
  };
  const host_use use = copy.stand_in == nullptr ? host_use::none : copy.stand_in->use;
  if (use == host_use::written) return in(copy.declared.managed ? "used" : "written");
  if (is_written(copy)) return "written by " + symbols::short_name(copy.writing_kernel);
  if (use == host_use::dead_code) return in("written only") + ", in code that nothing calls";
  return use == host_use::read_back ? in("never written, only read back") : "never written";
}

std::vector<std::string> row_for(const copy& listed, const copy& subject) {
  std::string place = listed.module_label();
  if (listed.stand_in != nullptr && !listed.stand_in->unit.empty()) place = listed.stand_in->unit;
  if (listed.file != subject.file)
    place = fmt::format("{} in {}", place, binary::label_of(*listed.file));
  return {place, describe_readers(listed.readers), describe_writes(listed)};
}

/// Why a private copy is not certainly a fault; nothing if it is.
std::optional<caveat> doubt_about(const copy& subject, const copy& sibling) {
  const reader& by = chief_reader(subject);
  if (subject.declared.size != sibling.declared.size) return caveat::sizes_differ;
  if (subject.declared.initialised) return caveat::has_initialiser;
  if (by.read != certainty::definite) return caveat::computed_address;
  if (kinship_of(*subject.file, *sibling.file) != kinship::known) return caveat::separate_programs;
  if (!is_launched(subject, by)) return caveat::no_sure_launch;
  if (subject.stand_in->use != host_use::none) return caveat::named_by_host;
  if (subject.declared.managed) return caveat::managed;
  if (subject.file->finds_variables_by_name || subject.declared.address_stored)
    return caveat::found_by_name;
  return std::nullopt;
}

cause why_apart(const copy& subject, const copy& sibling) {
  if (is_joined(subject) && is_joined(sibling))
    return share_a_runtime(subject, sibling) ? cause::plain_upload : cause::static_runtimes;
  if (subject.home->device_link && subject.home == sibling.home) return cause::static_copies;
  const bool is_linked_apart =
      subject.file != sibling.file && subject.file->kind != file_kind::object;
  return is_linked_apart ? cause::binary_copies : cause::file_copies;
}

/// All that two files were meant to share is mended at once.
std::string unit_of(const copy& subject, const copy& sibling) {
  const auto identity = [](const copy& side) {
    return fmt::format("{} {}", fmt::ptr(side.home),
                       side.stand_in != nullptr ? side.stand_in->unit : "");
  };
  const std::string first = identity(subject);
  const std::string second = identity(sibling);
  return std::min(first, second) + '\n' + std::max(first, second);
}

void add_sibling(report::finding& found, const copy& subject, const copy& sibling) {
  found.rule = rule_id::private_copy;
  found.evidence.push_back(row_for(sibling, subject));
  found.facts = {.why = why_apart(subject, sibling), .is_device = !subject.is_constant()};
  found.unit = unit_of(subject, sibling);
  if (sibling.stand_in == nullptr || sibling.stand_in->writers.empty()) return;
  relate(found, sibling.stand_in->writers.front().where, "another copy is written here");
  for (const binary::host_site& writer : sibling.stand_in->writers) {
    if (!writer.function.empty()) found.facts.uploaders.insert(name_of_host(writer.function));
  }
}

report::finding start_finding(const std::string& name, const copy& subject, std::string_view what) {
  const reader& by = chief_reader(subject);
  report::finding found{
      .symbol = name,
      .message = fmt::format("{} {} by {} {}", name,
                             by.read == certainty::possible ? "may be read" : "is read",
                             symbols::short_name(by.kernel), what),
      .evidence = {row_for(subject, subject)}};
  locate(found, *subject.file, by.where);
  return found;
}

report::finding private_copy(const std::string& name, const copy& subject, const copy& sibling,
                             bool set_by_library) {
  report::finding found = start_finding(
      name, subject,
      set_by_library ? "from a copy that an upload misses" : "from a copy that nobody writes");
  found.level = severity::error;
  add_sibling(found, subject, sibling);
  if (const auto doubt = set_by_library ? caveat::set_by_library : doubt_about(subject, sibling)) {
    // With both its own values and its own size, it shares little but a name.
    const bool unrelated =
        subject.declared.initialised && subject.declared.size != sibling.declared.size;
    found.level = unrelated ? severity::note : severity::warning;
    found.facts.caveats.insert(*doubt);
  }
  return found;
}

report::finding never_written(const std::string& name, const copy& subject) {
  report::finding found = start_finding(name, subject, "as zeros, since nobody writes it");
  found.rule = rule_id::never_written;
  found.level = severity::warning;
  found.facts = {subject.stand_in->declared ? cause::no_set : cause::no_upload};
  if (is_joined(subject) && subject.file->kind != file_kind::executable &&
      !has_own_runtime(subject)) {
    found.level = severity::note;
    found.facts.caveats.insert(caveat::set_by_other_binary);
  } else if (subject.file->finds_variables_by_name) {
    found.level = severity::note;
    found.facts.caveats.insert(caveat::found_by_name);
  } else if (chief_reader(subject).read == certainty::possible) {
    found.level = severity::note;
    found.facts.caveats.insert(caveat::computed_address);
  }
  return found;
}

/// The host sets or reads a `__device__` variable in a copy that no kernel uses, and kernels keep
/// their state in another, which the host never names.
void find_split_state(const named_copies& group, findings& into) {
  const auto host_side = std::ranges::find_if(group.copies, [](const copy& copy) {
    return !copy.is_constant() && copy.stand_in != nullptr && !copy.stand_in->escapes &&
           (copy.stand_in->uploaded || copy.stand_in->use == host_use::read_back) &&
           copy.readers.empty() && !copy.may_be_read && copy.written_on_device == certainty::no;
  });
  if (host_side == group.copies.end()) return;
  for (const copy& subject : group.copies) {
    if (subject.written_on_device != certainty::definite || subject.stand_in == nullptr ||
        subject.stand_in->use != host_use::none || subject.stand_in->declared ||
        subject.declared.size != host_side->declared.size || subject.file != host_side->file) {
      continue;
    }
    report::finding found{
        .level = severity::warning,
        .symbol = group.name,
        .message = fmt::format("{} is written by {} in a copy that the host does not use",
                               group.name, symbols::short_name(subject.writing_kernel)),
        .evidence = {row_for(subject, subject)}};
    locate(found, *subject.file,
           subject.readers.empty() ? binary::source_line{} : chief_reader(subject).where);
    add_sibling(found, subject, *host_side);
    into.push_back(std::move(found));
  }
}

}  // namespace

bool share_a_runtime(const copy& a, const copy& b) {
  if (a.file == b.file) return true;
  if (a.file->kind == file_kind::executable && b.file->kind == file_kind::executable) return false;
  return !has_own_runtime(a) && !has_own_runtime(b);
}

void find_unwritten_copies(const named_copies& group, findings& into) {
  find_split_state(group, into);
  const written_copies written(group);
  std::map<const binary::binary_file*, const copy*> setters;
  for (const copy& setter : group.copies) {
    if (!may_be_set_by_library(setter)) continue;
    // Objects are parts of some binary, so one serves for them all.
    const copy*& best = setters[setter.file->kind == file_kind::object ? nullptr : setter.file];
    if (best == nullptr || setter.stand_in->set_by_library) best = &setter;
  }
  for (const copy& subject : group.copies) {
    if (subject.readers.empty() || !is_unwritten(subject)) continue;
    bool set_by_library = false;
    const copy* beyond_reach = nullptr;
    for (const auto& [file, setter] : setters) {
      if (!is_joined(subject)) break;
      if (share_a_runtime(subject, *setter)) {
        set_by_library = true;
      } else if (setter->stand_in->set_by_library &&
                 kinship_of(*subject.file, *setter->file) != kinship::none) {
        beyond_reach = setter;
      }
    }
    const copy* sibling = written.sibling_of(subject);
    if (sibling == nullptr && !set_by_library) sibling = beyond_reach;
    if (sibling != nullptr && (!set_by_library || is_joined(*sibling))) {
      into.push_back(private_copy(group.name, subject, *sibling, set_by_library));
    } else if (subject.is_constant() && !subject.declared.initialised && !set_by_library) {
      into.push_back(never_written(group.name, subject));
    }
  }
}

}  // namespace cbank::check
