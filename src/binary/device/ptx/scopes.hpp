// The names that the blocks of a PTX function declare. They hide those of outer blocks and of the
// module, as the toolkit's inline PTX often does with names such as `C` and `p`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cbank::binary::ptx {

struct local_name {
  enum class kind { reg, parameter, variable, label };
  kind what = kind::reg;
  std::uint32_t index = 0;
};

class scopes {
 public:
  void enter() { marks_.push_back(declared_.size()); }
  void leave();

  void declare(std::string_view name, local_name meaning);
  /// `prefix<count>` declares the registers `prefix0`, `prefix1` and so on.
  void declare_range(std::string_view prefix, std::uint64_t count);

  std::optional<local_name> find(std::string_view name) const;
  bool is_in_range(std::string_view name) const;

 private:
  struct declaration {
    std::string_view name;
    bool is_range;
  };

  // The innermost meaning is the last.
  std::unordered_map<std::string_view, std::vector<local_name>> names_;
  std::unordered_map<std::string_view, std::vector<std::uint64_t>> ranges_;
  std::vector<declaration> declared_;
  std::vector<std::size_t> marks_;  ///< For each open block, the declarations before it.
};

}  // namespace cbank::binary::ptx
