#include "symbols/one_source.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace cbank::symbols {
namespace {

using parts = std::span<const std::string_view>;

/// A path as it is spelled: the build's files need not exist where the program runs.
struct spelled_path {
  explicit spelled_path(std::string_view path) : is_absolute(path.starts_with('/')) {
    for (std::size_t begin = 0; begin < path.size();) {
      const std::string_view part = path.substr(begin, path.find('/', begin) - begin);
      begin += part.size() + 1;
      if (part == "..") {
        names.empty() ? void(++ups) : names.pop_back();
      } else if (!part.empty() && part != ".") {
        names.push_back(part);
      }
    }
    if (names.empty()) names.emplace_back();
  }

  bool is_absolute;
  std::size_t ups = 0;  ///< The leading "..".
  std::vector<std::string_view> names;
};

bool ends_with(parts whole, parts end) {
  return end.size() <= whole.size() && std::ranges::equal(whole.last(end.size()), end);
}

struct header {
  explicit header(const declaration_site& site) : path(site.file) {
    const parts all = path.names;
    const auto include = std::find(all.rbegin() + 1, all.rend(), "include");
    const bool has_include = include != all.rend();
    if (has_include) public_name.emplace(include.base(), all.end());
    const parts root{all.begin(), has_include ? include.base() - 1 : all.end() - 1};
    const spelled_path unit(site.unit);
    // Containers keep sources in /usr/src, which does not make /usr/include theirs.
    const bool is_system = has_include && path.is_absolute && root.size() == 1 && root[0] == "usr";
    is_own = unit.is_absolute == path.is_absolute && unit.ups == path.ups && !is_system &&
             root.size() < unit.names.size() &&
             std::equal(root.begin(), root.end(), unit.names.begin());
  }

  bool may_be_installed() const { return public_name && !is_own; }

  spelled_path path;
  /// What follows the last folder called "include".
  std::optional<std::vector<std::string_view>> public_name;
  /// Whether the compiled file lies under the header's folder, or beside its "include".
  bool is_own;
};

/// For headers that are in their source tree, not installed.
bool lie_in_one_place(const header& first, const header& second) {
  const parts a = first.path.names;
  const parts b = second.path.names;
  if (first.path.is_absolute && second.path.is_absolute) {
    // Two checkouts, or one that only some files have remapped, give paths with different roots and
    // the same ending.
    return b.size() > 1 && a[0] != b[0] && ends_with(a, b.last(2));
  }
  if (!first.path.is_absolute && !second.path.is_absolute && first.is_own && second.is_own) {
    return std::ranges::equal(a, b);
  }
  return (!second.path.is_absolute && ends_with(a, b)) ||
         (!first.path.is_absolute && ends_with(b, a));
}

}  // namespace

bool have_one_source(const declaration_site& first, const declaration_site& second,
                     nearness apart) {
  // CBANK_SHARE of one object adds nothing to what the linker has merged.
  if (apart == nearness::one_stand_in && first.is_shared && second.is_shared) return true;
  if (first.in_main_file && second.in_main_file) return false;
  const header a(first);
  const header b(second);
  if (a.path.names.back() != b.path.names.back()) return false;
  if (a.path.is_absolute && b.path.is_absolute && a.path.names == b.path.names) return true;

  const bool is_installed = a.may_be_installed() || b.may_be_installed();
  // A header may have CBANK_SHARE for CUDA and another macro for C++. And a library may have been
  // built with another release of its installed header than the program.
  if (first.line != second.line && first.is_shared == second.is_shared &&
      (apart != nearness::two_binaries || !is_installed)) {
    return false;
  }
  if (a.public_name && b.public_name) {
    const parts a_name = *a.public_name;
    const parts b_name = *b.public_name;
    if (a_name.size() > 1 && std::ranges::equal(a_name, b_name)) return true;
    // One binary is seldom built with two installs.
    if (a.may_be_installed() && b.may_be_installed()) {
      return std::ranges::equal(a_name, b_name) &&
             (apart == nearness::two_binaries || lie_in_one_place(a, b));
    }
    if (is_installed) return ends_with(a_name, b_name) || ends_with(b_name, a_name);
  }
  return is_installed || lie_in_one_place(a, b);
}

bool are_interchangeable(const declaration_site& first, const declaration_site& second) {
  if (first.file != second.file || first.line != second.line || first.in_main_file ||
      second.in_main_file || first.is_shared != second.is_shared) {
    return false;
  }
  const auto folder = [](std::string_view path) { return path.substr(0, path.rfind('/') + 1); };
  return folder(first.unit) == folder(second.unit) || header(first).is_own == header(second).is_own;
}

}  // namespace cbank::symbols
