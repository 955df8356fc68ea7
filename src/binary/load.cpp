#include "binary/load.hpp"

#include <algorithm>
#include <set>

#include "binary/any_file.hpp"
#include "binary/containers/archive.hpp"
#include "binary/containers/folder.hpp"
#include "binary/containers/mapped_file.hpp"
#include "binary/containers/package.hpp"
#include "binary/containers/package_limits.hpp"
#include "binary/links.hpp"
#include "binary/missing_code.hpp"

namespace cbank::binary {
namespace {

namespace fs = std::filesystem;

using start_notice = std::function<void(const std::string&)>;

std::size_t entries_in(const inventory& found) {
  return found.files.size() + found.unreadable.size();
}

/// The tar file in which a .deb or a .conda keeps its contents. Users never see its name.
bool is_inner_tar(std::string_view name) {
  return name.starts_with("data.tar") || (name.starts_with("pkg-") && name.ends_with(".tar.zst"));
}

std::string name_in(const fs::path& path) { return path.filename(); }

/// The entry for a file that is no input, if it should have been. `shown` ends with its name.
std::optional<binary_file> missing_code_in(const std::string& shown, byte_view front) {
  const std::string_view found = in_place_of_code(name_in(shown), front);
  if (found.empty()) return std::nullopt;
  return binary_file{.kind = file_kind::object,
                     .opaque_content = std::string(found) + " in place of " + shown};
}

/// Walks one input down to the files in it.
class walker {
 public:
  walker(std::string path, std::size_t size, read_options options, const start_notice& starting,
         link_list& links)
      : path_(std::move(path)),
        budget_(size),
        options_(std::move(options)),
        starting_(starting),
        links_(links) {}

  /// `on_disk` lets a thin archive name files. Of a package that is past a limit, nothing is kept.
  inventory walk(byte_view bytes, bool on_disk) && try {
    on_disk_ = on_disk;
    add(bytes, options_.notice, 0);
    return std::move(found_);
  } catch (const package_too_large& problem) {
    return {.unreadable = {{path_, problem.what()}}};
  }

 private:
  /// "lib/libsim.a(amp.o)".
  std::string member() const {
    std::string text;
    for (const std::string& name : names_) text += (text.empty() ? "" : "(") + name;
    return text.append(names_.empty() ? 0 : names_.size() - 1, ')');
  }

  /// The innermost name, without folders. A lone compressed file's contents go by its name.
  std::string own_name() const { return name_in(names_.empty() ? path_ : names_.back()); }

  void keep(binary_file file) {
    file.path = path_;
    file.member = member();
    // Labels repeat the names around them, so they could outgrow what was unpacked.
    budget_.spend(file.member.size());
    found_.files.push_back(std::move(file));
  }

  /// Runs `read`, and reports any error against the member `name`.
  void within(std::string_view name, const std::function<void()>& read) {
    if (!name.empty()) names_.emplace_back(name);
    try {
      read();
    } catch (const package_too_large&) {
      throw;
    } catch (const input_error& problem) {
      found_.unreadable.push_back({label_of({.path = path_, .member = member()}), problem.what()});
      budget_.spend(found_.unreadable.back().label.size());
    }
    if (!name.empty()) names_.pop_back();
  }

  void add(byte_view bytes, const read_notice& notice, unsigned depth, std::string_view name = {}) {
    within(depth == 1 && is_inner_tar(name) ? "" : name, [&] {
      const bool has_members = is_archive(bytes) || is_package(bytes);
      if (has_members && depth == limits::package_depth) {
        throw package_too_large("its packages nest past the limit of " +
                                std::to_string(limits::package_depth) + " levels");
      }
      starting_(own_name());
      if (is_thin_archive(bytes)) return add_thin_archive(bytes, depth);
      if (is_archive(bytes)) return add_archive(bytes, notice, depth);
      if (has_members) return add_package(bytes, notice, depth);
      read_options options = options_;
      options.notice = notice;
      keep(read_any_file(bytes, own_name(), options));
    });
  }

  /// Whether a member is an input. If it is not, but its name promises code, that is noted.
  bool admit(std::string_view name, byte_view front) {
    links_.add_file(name_in(name));
    if (is_input(front)) return true;
    within(name, [&] {
      auto missing = missing_code_in(names_.empty() ? own_name() : names_.back(), front);
      if (missing) keep(std::move(*missing));
    });
    return false;
  }

  void add_link(std::string_view name, const std::string& target) {
    within(name, [&] {
      // Packages often link to other packages' folders, so a name without an ending says nothing.
      const bool to_code = promises_code(own_name()) || promises_code(name_in(target));
      budget_.spend(member().size());
      links_.add_link({path_, member(), own_name(), target, to_code});
    });
  }

  void add_archive(byte_view bytes, const read_notice& notice, unsigned depth) {
    const std::size_t before = entries_in(found_);
    bool is_deb = false;
    for_each_archive_member(bytes, [&](std::string_view name, byte_view contents) {
      is_deb |= name == "debian-binary";
      if (admit(name, contents)) add(contents, notice, depth + 1, name);
      notice(contents.size());
    });
    // A static library without objects is an ordinary thing, and has no CUDA code.
    if (entries_in(found_) == before && !is_deb) keep({.kind = file_kind::object});
  }

  void add_thin_archive(byte_view bytes, unsigned depth) {
    if (depth > 0 || !on_disk_) {
      return keep({.kind = file_kind::object, .opaque_content = "a thin archive"});
    }
    std::error_code ignored;
    const fs::path folder = fs::canonical(path_, ignored).parent_path();
    // An archive within a thin one is named once for each of its own members.
    std::set<fs::path> seen;
    for_each_archive_member(bytes, [&](std::string_view name, byte_view) {
      if (!seen.insert(fs::weakly_canonical(folder / name, ignored)).second) return;
      within(name, [&] {
        mapped_file mapping(folder / name);
        const read_notice notice = [&](std::size_t count) { mapping.note_read(count); };
        if (admit({}, mapping.bytes())) add(mapping.bytes(), notice, 1);
        mapping.require_whole();
      });
    });
    if (entries_in(found_) == 0) keep({.kind = file_kind::object});
  }

  void add_package(byte_view bytes, const read_notice& notice, unsigned depth) {
    package_reader package(bytes, budget_, notice);
    const read_notice member_notice = [&](std::size_t count) { package.note_read(count); };
    while (package.next()) {
      if (!package.link_target().empty()) {
        add_link(package.name(), package.link_target());
      } else if (admit(package.name(), package.front())) {
        add(package.whole(), member_notice, depth + 1, package.name());
      }
    }
  }

  std::string path_;
  std::vector<std::string> names_;  ///< Of the members that are open, the outermost first.
  bool on_disk_ = false;
  unpack_budget budget_;
  read_options options_;
  const start_notice& starting_;
  link_list& links_;
  inventory found_;
};

void append(inventory more, inventory& into) {
  std::ranges::move(more.files, std::back_inserter(into.files));
  std::ranges::move(more.unreadable, std::back_inserter(into.unreadable));
}

/// A package without binaries may compile its kernels at run time, so it must not pass as checked.
binary_file without_binaries(const std::string& path) {
  return {.path = path, .kind = file_kind::object, .opaque_content = "only source code or data"};
}

/// Reads the paths of one command.
class path_reader {
 public:
  path_reader(read_options options, const start_notice& starting)
      : options_(std::move(options)), starting_(starting) {}

  void add(const fs::path& path) {
    std::error_code ignored;
    if (!fs::is_directory(path, ignored)) {
      add_file(path, false);
      return;
    }
    const folder_listing listing = list_beneath(path);
    for (const auto& [folder, problem] : listing.closed_folders) {
      found_.unreadable.push_back({folder, problem.message()});
    }
    bool has_inputs = !listing.closed_folders.empty();
    for (const fs::path& file : listing.files) has_inputs |= add_from_folder(file);
    if (!has_inputs) found_.unreadable.push_back({path, "the folder has no binaries"});
  }

  inventory finish() && {
    std::move(links_).report_dead(found_.files);
    return std::move(found_);
  }

 private:
  /// This and `add_file` return whether the file has an entry, now or under an earlier name.
  bool add_from_folder(const fs::path& file) {
    std::error_code ignored;
    const fs::file_status status = fs::status(file, ignored);
    if (fs::is_symlink(file, ignored) && !fs::exists(status)) {
      const fs::path target = fs::read_symlink(file, ignored);
      const bool to_code = may_name_code(name_in(file)) || promises_code(name_in(target));
      links_.add_link({file, {}, name_in(file), target, to_code});
      return false;
    }
    if (fs::is_other(status) && !promises_code(name_in(file))) return false;
    return add_file(file, true);
  }

  bool add_file(const fs::path& file, bool in_folder) {
    links_.add_file(name_in(file));
    const auto identity = identity_of(file);
    if (identity && seen_.contains(*identity)) return true;
    inventory more = read(file, in_folder);
    if (entries_in(more) == 0) return false;
    if (identity) seen_.insert(*identity);
    append(std::move(more), found_);
    return true;
  }

  inventory read(const fs::path& file, bool in_folder) try {
    mapped_file mapping(file);
    const byte_view bytes = mapping.bytes();
    if (in_folder && !is_input(bytes)) {
      auto missing = missing_code_in(name_in(file), bytes);
      if (!missing) return {};
      missing->path = file;
      return {.files = {std::move(*missing)}};
    }
    read_options options = options_;
    options.notice = [&](std::size_t count) { mapping.note_read(count); };
    inventory more = walker(file, bytes.size(), options, starting_, links_).walk(bytes, true);
    mapping.require_whole();
    if (!in_folder && entries_in(more) == 0) more.files.push_back(without_binaries(file));
    return more;
  } catch (const input_error& problem) {
    return {.unreadable = {{file, problem.what()}}};
  }

  read_options options_;
  const start_notice& starting_;
  std::set<file_identity> seen_;
  link_list links_;
  inventory found_;
};

}  // namespace

bool is_input(byte_view front) {
  return is_known_file(front) || is_archive(front) || is_package(front);
}

void load_bytes(byte_view bytes, const std::string& path, const read_options& options,
                inventory& into) {
  const start_notice nobody = [](const auto&) {};
  link_list links;
  inventory found = walker(path, bytes.size(), options, nobody, links).walk(bytes, false);
  if (entries_in(found) == 0) found.files.push_back(without_binaries(path));
  std::move(links).report_dead(found.files);
  append(std::move(found), into);
}

inventory load_paths(std::span<const std::string> paths, const read_options& options,
                     const start_notice& starting) {
  path_reader reader(options, starting);
  for (const std::string& path : paths) reader.add(path);
  return std::move(reader).finish();
}

}  // namespace cbank::binary
