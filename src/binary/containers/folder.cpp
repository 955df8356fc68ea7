#include "binary/containers/folder.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>

namespace cbank::binary {

std::optional<file_identity> identity_of(const std::filesystem::path& path) {
  struct stat facts = {};
  if (stat(path.c_str(), &facts) != 0) return std::nullopt;
  return file_identity{facts.st_dev, facts.st_ino};
}

folder_listing list_beneath(const std::filesystem::path& top) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  std::set<file_identity> entered;
  const auto enter = [&](const fs::path& folder) {
    const auto identity = identity_of(folder);
    return !identity || entered.insert(*identity).second;
  };
  for (fs::path above = fs::canonical(top, ignored); above.has_relative_path();) {
    above = above.parent_path();
    enter(above);
  }

  folder_listing listing;
  // Sorted with links last, so that a folder is entered by its real name if it has one here.
  for (std::set<std::pair<bool, fs::path>> pending{{false, top}}; !pending.empty();) {
    const fs::path folder = std::move(pending.extract(pending.begin()).value().second);
    if (!enter(folder)) continue;
    std::error_code problem;
    for (fs::directory_iterator next(folder, problem); !problem && next != fs::directory_iterator();
         next.increment(problem)) {
      if (next->is_directory(ignored)) {
        pending.emplace(next->is_symlink(ignored), next->path());
      } else {
        listing.files.push_back(next->path());
      }
    }
    if (problem) listing.closed_folders.emplace_back(folder, problem);
  }
  std::ranges::sort(listing.files);
  return listing;
}

}  // namespace cbank::binary
