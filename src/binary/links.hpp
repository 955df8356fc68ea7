// Finds the links that lead to nothing among all the inputs. They are matched by name, since a
// package's link may lead into another package, and a staged install's to where it will be.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "binary/model/program.hpp"

namespace cbank::binary {

class link_list {
 public:
  struct link {
    std::string path;
    std::string member;
    std::string name;      ///< Without folders.
    std::string target;    ///< As the link spells it.
    bool to_code = false;  ///< Whether it matters if the link is dead.
  };

  /// A file that was met, whether or not it was read. `name` has no folders.
  void add_file(std::string name) { present_.insert(std::move(name)); }

  /// A link that was not followed.
  void add_link(link unfollowed) { links_.push_back(std::move(unfollowed)); }

  /// Adds each dead link to code as opaque content, beside the other members of its package.
  void report_dead(std::vector<binary_file>& into) &&;

 private:
  std::set<std::string> present_;
  std::vector<link> links_;
};

}  // namespace cbank::binary
