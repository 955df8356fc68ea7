// The sections and imports of a Windows binary: a PE image or a COFF object.
#pragma once

#include <string>
#include <vector>

#include "binary/bytes.hpp"

namespace cbank::binary {

struct pe_section {
  std::string_view name;  ///< In an image, only its first eight characters.
  std::uint64_t address;  ///< From the image's base.
  bool is_code;
  byte_view bytes;
};

bool is_pe_or_coff(byte_view bytes);

/// An object that MSVC's /GL has left as intermediate code. It has no sections.
bool is_msvc_link_time_code(byte_view bytes);

/// Views stay valid while the file's bytes do. Every function throws `input_error`.
class pe_file {
 public:
  explicit pe_file(byte_view bytes);

  bool is_object() const { return is_object_; }
  bool is_library() const { return is_library_; }
  std::uint64_t base() const { return base_; }
  const std::vector<pe_section>& sections() const { return sections_; }

  std::vector<std::string> libraries() const;
  /// The functions that an image takes by name from one library.
  std::vector<std::string> imports_from(std::string_view library) const;

 private:
  void read_sections(byte_view file, std::uint64_t table, std::uint64_t count,
                     std::uint64_t strings);
  byte_view from_address(std::uint64_t address) const;
  std::string_view name_at(std::uint64_t address) const;

  bool is_object_ = true;
  bool is_library_ = false;
  bool is_64_bit_ = true;
  std::uint64_t base_ = 0;
  std::uint32_t imports_ = 0;
  std::vector<pe_section> sections_;
};

}  // namespace cbank::binary
