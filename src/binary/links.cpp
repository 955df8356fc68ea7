#include "binary/links.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

namespace cbank::binary {

void link_list::report_dead(std::vector<binary_file>& into) && {
  std::multimap<std::string, const link*> by_target;
  for (const link& unfollowed : links_) {
    // A link to a folder may end with a slash.
    const std::string target =
        unfollowed.target.substr(0, unfollowed.target.find_last_not_of('/') + 1);
    by_target.emplace(std::filesystem::path(target).filename(), &unfollowed);
  }
  // A link to what is present is present too.
  while (!present_.empty()) {
    const auto [first, last] = by_target.equal_range(present_.extract(present_.begin()).value());
    for (auto live = first; live != last; ++live) present_.insert(live->second->name);
    by_target.erase(first, last);
  }

  std::map<std::string, std::vector<binary_file>> dead_by_path;
  for (const auto& [target_name, dead] : by_target) {
    if (!dead->to_code) continue;
    dead_by_path[dead->path].push_back({.path = dead->path,
                                        .member = dead->member,
                                        .kind = file_kind::object,
                                        .opaque_content = "a dead link to " + dead->target});
  }
  for (auto& [path, dead] : dead_by_path) {
    const auto place = dead.front().member.empty()
                           ? into.end()
                           : std::ranges::find(into, path, &binary_file::path);
    into.insert(place, std::move_iterator(dead.begin()), std::move_iterator(dead.end()));
  }
}

}  // namespace cbank::binary
