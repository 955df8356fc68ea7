// The patterns that name variables: `name` or `file:name`, with the shell's wildcards.
#pragma once

#include <fnmatch.h>

#include <optional>
#include <string>
#include <string_view>

namespace cbank::symbols {

class variable_pattern {
 public:
  explicit variable_pattern(std::string_view given) {
    // The file ends at a colon that is no part of a `::`.
    for (std::size_t at = 0; (at = given.find(':', at)) != std::string_view::npos; at += 2) {
      if (given.substr(at).starts_with("::") && !given.substr(at).starts_with(":::")) continue;
      file_ = last_part(given.substr(0, at));
      given.remove_prefix(at + 1);
      break;
    }
    name_ = given.substr(given.starts_with("::") ? 2 : 0);
  }

  bool has_file() const { return file_.has_value(); }
  bool fits_name(const std::string& name) const { return fits(name, name_); }
  /// Of a source file or a binary. Folders do not count.
  bool fits_file(std::string_view path) const { return !file_ || fits(last_part(path), *file_); }

 private:
  static std::string last_part(std::string_view path) {
    return std::string(path.substr(path.rfind('/') + 1));
  }

  /// A name may hold brackets or a star itself.
  static bool fits(const std::string& text, const std::string& pattern) {
    return text == pattern || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  }

  std::optional<std::string> file_;
  std::string name_;
};

}  // namespace cbank::symbols
