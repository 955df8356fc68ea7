// Each module has its own copy of a variable. The rules compare copies, so this joins what a
// module's images say of one copy, and groups the copies by name.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "binary/model/program.hpp"

namespace cbank::check {

struct reader {
  std::string_view kernel;  ///< Mangled.
  binary::certainty read = binary::certainty::no;
  binary::source_line where = {};
};

struct faulty_access {
  std::string_view kernel;  ///< Mangled.
  binary::fault what;
};

struct copy {
  const binary::binary_file* file = nullptr;
  const binary::module* home = nullptr;
  const binary::stand_in_facts* stand_in = nullptr;  ///< Null if the host side is not known.
  /// Its declaration, with the largest size and every flag that any image gives it.
  binary::variable declared = {};
  bool relocatable = false;
  bool may_be_read = false;          ///< Also by code that `readers` does not list.
  std::vector<reader> readers = {};  ///< The surest first.
  binary::certainty written_on_device = binary::certainty::no;
  std::string_view writing_kernel = {};
  std::vector<faulty_access> faults = {};  ///< For each kernel, the worst of each kind.

  bool is_constant() const { return declared.space == binary::memory_space::constant; }
  std::string module_label() const { return binary::label_of(*file, *home); }
};

/// All copies of one source name in one memory space.
struct named_copies {
  std::string name;
  std::vector<copy> copies;

  /// Whether host code passes any of them to `cbank::set` or the like.
  bool is_set_by_library() const;
};

/// Sorted by name. The result points into `files`.
std::vector<named_copies> collect_copies(std::span<const binary::binary_file> files);

/// "read by step and 2 more", or "no reader".
std::string describe_readers(std::span<const reader> readers);

}  // namespace cbank::check
