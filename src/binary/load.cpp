#include "binary/load.hpp"

#include <ar.h>

#include <algorithm>
#include <set>

#include "binary/containers/elf_file.hpp"
#include "binary/containers/mapped_file.hpp"
#include "binary/device/cubin.hpp"
#include "binary/device/ptx/reader.hpp"
#include "binary/host_file.hpp"
#include "binary/limits.hpp"

namespace cbank::binary {
namespace {

namespace fs = std::filesystem;

bool is_archive(byte_view bytes) { return as_text(bytes).starts_with(ARMAG); }
bool is_bitcode(byte_view bytes) { return as_text(bytes).starts_with("BC\xc0\xde"); }

bool is_supported(byte_view bytes) {
  return is_elf(bytes) || is_archive(bytes) || is_fatbin(bytes) || is_bitcode(bytes) ||
         is_ptx(as_text(bytes));
}

std::string why_foreign(std::string_view text) {
  if (text.empty()) return "the file is empty";
  if (text.starts_with("!<thin>")) return "a thin archive; name its objects instead";
  if (text.starts_with("MZ")) return "a Windows binary; cbank reads ELF";
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return "UTF-16 text; save PTX as UTF-8";
  }
  return "not an executable, library, object, archive, fatbin, cubin or PTX file";
}

std::vector<module> read_device_file(byte_view bytes, const read_options& options) {
  if (is_fatbin(bytes)) {
    std::vector<fatbin_source> sources;
    for_each_fatbin(bytes, [&](fatbin one) { sources.push_back({std::move(one)}); });
    return read_modules(sources, options);
  }
  if (bytes.size() > limits::image_bytes) throw input_error("an image is past the 1 GiB limit");
  std::vector<module> modules(1);
  modules[0].images.push_back(is_cubin(bytes) ? read_cubin(bytes, options.wanted())
                                              : read_ptx(as_text(bytes), options.wanted()));
  return modules;
}

binary_file read_file(byte_view bytes, const read_options& options) {
  if (is_elf(bytes) && !is_cubin(bytes)) return read_host_file(bytes, options);
  if (is_bitcode(bytes)) {
    return {.kind = file_kind::object,
            .opaque_content = mentions_registration(bytes) ? "LLVM bitcode" : ""};
  }
  if (!is_supported(bytes) || is_archive(bytes)) throw input_error(why_foreign(as_text(bytes)));
  binary_file file{.modules = read_device_file(bytes, options)};
  for (module& part : file.modules) {
    if (part.source.empty()) part.source = source_in_symbols(part);
  }
  return file;
}

void add_file(byte_view bytes, const binary_file& place, const read_options& options,
              inventory& into) {
  try {
    binary_file file = read_file(bytes, options);
    file.path = place.path;
    file.member = place.member;
    const std::string name = fs::path(file.member.empty() ? file.path : file.member).filename();
    if (file.library_name.empty()) file.library_name = name;
    const bool one_source = file.kind == file_kind::object || file.kind == file_kind::device_code;
    if (one_source && file.modules.size() == 1 && file.modules[0].source.empty()) {
      file.modules[0].source = name;
    }
    into.files.push_back(std::move(file));
  } catch (const input_error& problem) {
    into.unreadable.push_back({label_of(place), problem.what()});
  }
}

/// Sorted, and each file once however many links lead to it. Links to folders are not followed.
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
  std::set<fs::path> seen;
  std::erase_if(files, [&](const fs::path& file) {
    std::error_code ignored;
    return !seen.insert(fs::weakly_canonical(file, ignored)).second;
  });
  return files;
}

}  // namespace

void load_bytes(byte_view bytes, const std::string& path, const read_options& options,
                inventory& into) {
  if (!is_archive(bytes)) return add_file(bytes, {.path = path}, options, into);
  try {
    std::vector<archive_member> members = archive_members(bytes);
    std::erase_if(members, [](const archive_member& one) { return !is_supported(one.bytes); });
    if (members.empty()) into.files.push_back({.path = path, .kind = file_kind::object});
    for (const archive_member& one : members) {
      add_file(one.bytes, {.path = path, .member = one.name}, options, into);
      options.notice(one.bytes.size());
    }
  } catch (const input_error& problem) {
    into.unreadable.push_back({path, problem.what()});
  }
}

void load_path(const fs::path& path, read_options options, inventory& into,
               const std::function<void(const std::string&)>& starting) {
  std::error_code ignored;
  const bool folder = fs::is_directory(path, ignored);
  const std::size_t before = into.files.size() + into.unreadable.size();
  for (const fs::path& file : folder ? files_beneath(path, into) : std::vector{path}) {
    try {
      mapped_file mapping(file);
      if (folder && !is_supported(mapping.bytes())) continue;
      starting(file);
      options.notice = [&](std::size_t count) { mapping.note_read(count); };
      load_bytes(mapping.bytes(), file, options, into);
    } catch (const input_error& problem) {
      into.unreadable.push_back({file, problem.what()});
    }
  }
  if (into.files.size() + into.unreadable.size() == before) {
    into.unreadable.push_back({path, "the folder has no binaries"});
  }
}

}  // namespace cbank::binary
