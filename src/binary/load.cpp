#include "binary/load.hpp"

#include <algorithm>

#include "binary/any_file.hpp"
#include "binary/containers/archive.hpp"
#include "binary/containers/mapped_file.hpp"
#include "binary/containers/package.hpp"
#include "binary/containers/package_limits.hpp"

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

/// Walks one input down to the files in it.
class walker {
 public:
  walker(std::string path, std::size_t size, read_options options, const start_notice& starting)
      : path_(std::move(path)), budget_(size), options_(std::move(options)), starting_(starting) {}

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

  void keep(binary_file file) {
    file.path = path_;
    file.member = member();
    // Labels repeat the names around them, so they could outgrow what was unpacked.
    budget_.spend(file.member.size());
    found_.files.push_back(std::move(file));
  }

  /// Runs `read`, and lays what goes wrong to the member `name`.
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
      if (is_thin_archive(bytes)) return add_thin_archive(bytes, depth);
      if (is_archive(bytes)) return add_archive(bytes, notice, depth);
      if (has_members) return add_package(bytes, notice, depth);
      const std::string own_name = fs::path(names_.empty() ? path_ : names_.back()).filename();
      read_options options = options_;
      options.notice = notice;
      starting_(own_name);
      keep(read_any_file(bytes, own_name, options));
    });
  }

  void add_archive(byte_view bytes, const read_notice& notice, unsigned depth) {
    const std::size_t before = entries_in(found_);
    bool is_deb = false;
    for_each_archive_member(bytes, [&](std::string_view name, byte_view contents) {
      is_deb |= name == "debian-binary";
      if (is_input(contents)) add(contents, notice, depth + 1, name);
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
        if (is_input(mapping.bytes())) add(mapping.bytes(), notice, 1);
        mapping.require_whole();
      });
    });
    if (entries_in(found_) == 0) keep({.kind = file_kind::object});
  }

  void add_package(byte_view bytes, const read_notice& notice, unsigned depth) {
    package_reader package(bytes, budget_, notice);
    const read_notice member_notice = [&](std::size_t count) { package.note_read(count); };
    while (package.next()) {
      if (is_input(package.front())) add(package.whole(), member_notice, depth + 1, package.name());
    }
  }

  std::string path_;
  std::vector<std::string> names_;  ///< Of the members that are open, the outermost first.
  bool on_disk_ = false;
  unpack_budget budget_;
  read_options options_;
  const start_notice& starting_;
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

/// Sorted. Links to folders are not followed.
std::vector<fs::path> files_beneath(const fs::path& folder, inventory& into) {
  std::vector<fs::path> files;
  for (std::vector<fs::path> pending{folder}; !pending.empty();) {
    const fs::path current = std::move(pending.back());
    pending.pop_back();
    std::error_code problem;
    std::error_code dangling;
    for (fs::directory_iterator next(current, problem);
         !problem && next != fs::directory_iterator(); next.increment(problem)) {
      if (next->is_regular_file(dangling)) files.push_back(next->path());
      if (next->is_directory(dangling) && !next->is_symlink(dangling)) {
        pending.push_back(next->path());
      }
    }
    if (problem) into.unreadable.push_back({current, problem.message()});
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

bool is_input(byte_view front) {
  return is_known_file(front) || is_archive(front) || is_package(front);
}

void load_bytes(byte_view bytes, const std::string& path, const read_options& options,
                inventory& into) {
  const start_notice nobody = [](const auto&) {};
  inventory found = walker(path, bytes.size(), options, nobody).walk(bytes, false);
  if (entries_in(found) == 0) found.files.push_back(without_binaries(path));
  append(std::move(found), into);
}

void load_path(const fs::path& path, read_options options, inventory& into,
               const start_notice& starting) {
  std::error_code ignored;
  const bool folder = fs::is_directory(path, ignored);
  const std::size_t before = entries_in(into);
  bool repeats = false;
  for (const fs::path& file : folder ? files_beneath(path, into) : std::vector{path}) {
    const fs::path identity = fs::weakly_canonical(fs::absolute(file, ignored), ignored);
    if (!identity.empty() && into.seen.contains(identity)) {
      repeats = true;
      continue;
    }
    const std::size_t earlier = entries_in(into);
    try {
      mapped_file mapping(file);
      const byte_view bytes = mapping.bytes();
      if (folder && !is_input(bytes)) continue;
      options.notice = [&](std::size_t count) { mapping.note_read(count); };
      inventory found = walker(file, bytes.size(), options, starting).walk(bytes, true);
      mapping.require_whole();
      if (!folder && entries_in(found) == 0) found.files.push_back(without_binaries(file));
      append(std::move(found), into);
    } catch (const input_error& problem) {
      into.unreadable.push_back({file, problem.what()});
    }
    if (entries_in(into) > earlier) into.seen.insert(identity);
  }
  if (entries_in(into) == before && !repeats) {
    into.unreadable.push_back({path, "the folder has no binaries"});
  }
}

}  // namespace cbank::binary
