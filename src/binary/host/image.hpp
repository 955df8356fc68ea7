// Host code and data as they would lie in memory. This is all that the analysis knows of a file's
// format: a reader of the format fills in a `host_layout`.
#pragma once

#include <optional>
#include <vector>

#include "binary/bytes.hpp"

namespace cbank::binary {

class processor;

struct host_region {
  std::uint64_t address = 0;
  byte_view bytes = {};
  bool code = false;
  bool writable = false;
  bool relocated = false;          ///< Not writable, once the loader has filled in its pointers.
  bool address_table = false;      ///< Only code reads it, as it does a GOT.
  bool stubs = false;              ///< Code that only jumps to other functions, such as a PLT.
  bool may_hold_pointers = false;  ///< Pointers that no relocation marks.
};

struct host_pointer {
  std::uint64_t place = 0;
  std::uint64_t target = 0;

  auto operator<=>(const host_pointer&) const = default;
};

struct host_symbol {
  std::uint64_t address = 0;
  std::string_view name = {};

  auto operator<=>(const host_symbol&) const = default;
};

struct host_variable {
  std::uint64_t address = 0;
  std::uint64_t size = 0;

  auto operator<=>(const host_variable&) const = default;
};

/// The lists may be in any order. What another file defines has a made-up address past `end`.
struct host_layout {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::vector<host_region> regions = {};
  std::vector<host_pointer> pointers = {};
  std::vector<host_symbol> functions = {};    ///< Those that have a name, imported ones too.
  std::vector<host_variable> variables = {};  ///< Those that have a symbol.
  std::vector<std::uint64_t> function_starts = {};
  std::vector<std::uint64_t> exported = {};      ///< What another file, or the loader, can use.
  std::vector<std::uint64_t> constructors = {};  ///< The functions that run before `main`.
  /// Code can hold an address as its distance from any of these, besides that from the code itself.
  /// A program at a fixed address has 0.
  std::vector<std::uint64_t> bases = {};
  std::vector<std::vector<std::uint8_t>> owned = {};  ///< Code that is not as the file has it.
};

struct host_function {
  std::uint64_t address = 0;
  byte_view code = {};
};

class host_image {
 public:
  host_image(const processor& cpu, host_layout layout);

  const processor& cpu() const { return cpu_; }
  /// With every list sorted by address.
  const host_layout& layout() const { return layout_; }

  /// Whether code can hold an address as a plain number.
  bool has_absolute_addresses() const { return absolute_; }

  /// Null where the file has no bytes, as for variables that start as zero.
  const host_region* region_at(std::uint64_t address) const;
  /// From `address` to the end of its region.
  byte_view bytes_at(std::uint64_t address) const;
  bool is_code(std::uint64_t address) const;
  bool is_read_only(std::uint64_t address) const;
  bool is_exported(std::uint64_t address) const;
  std::optional<std::uint64_t> pointer_at(std::uint64_t address) const;

  /// The function around a code address. One without unwind data counts as part of the previous.
  host_function function_at(std::uint64_t address) const;
  bool starts_function(std::uint64_t address) const;

  /// The symbol of the function that starts there, if the file has one.
  std::string_view name_of(std::uint64_t function) const;
  /// The size of the variable that starts there; 0 if the file has no symbol for it.
  std::uint64_t size_of(std::uint64_t variable) const;

 private:
  const processor& cpu_;
  host_layout layout_;
  bool absolute_;
};

}  // namespace cbank::binary
