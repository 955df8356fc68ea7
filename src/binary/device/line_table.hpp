// The source line of each instruction of an image.
#pragma once

#include <map>
#include <string_view>

#include "binary/model/source_line.hpp"

namespace cbank::binary {

inline constexpr std::uint32_t no_function = ~0U;

/// An instruction: its function's index, and its own within that function.
struct code_site {
  std::uint32_t function = 0;
  std::uint32_t instruction = 0;
};

class line_table {
 public:
  struct file {
    std::string path;
    bool of_toolkit = false;
  };
  struct line {
    const file* in = nullptr;
    std::uint32_t number = 0;
  };

  line_table() = default;
  line_table(line_table&&) = default;
  line_table& operator=(line_table&&) = default;

  /// The result lasts as long as the table.
  const file* file_named(std::string_view path);

  /// From `first` on, until the next such call, the code comes from `source`.
  void add(code_site first, line source);

  source_line at(code_site site) const;

 private:
  std::map<std::string, file, std::less<>> files_;
  std::map<std::uint32_t, std::map<std::uint32_t, line>> functions_;
};

/// Whether a path looks like a header of CUDA or the system. Its caller's line tells the user more.
bool is_toolkit_header(std::string_view path);

}  // namespace cbank::binary
