// Reads files, folders, archives and packages into the model.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "binary/device/module_reader.hpp"

namespace cbank::binary {

struct unreadable_file {
  std::string label;
  std::string cause;
};

/// What came of reading some files. One that cannot be read does not stop the others.
struct inventory {
  std::vector<binary_file> files = {};
  std::vector<unreadable_file> unreadable = {};
};

/// Whether a file's first bytes are those of a binary, of PTX, of an archive or of a package.
bool is_input(byte_view front);

/// Adds a file of any supported kind that is already in memory.
void load_bytes(byte_view bytes, const std::string& path, const read_options& options,
                inventory& into);

/// Reads files, and every input beneath folders, each once by whatever name. `starting` is told
/// the name of each file and member.
inventory load_paths(std::span<const std::string> paths, const read_options& options,
                     const std::function<void(const std::string&)>& starting);

}  // namespace cbank::binary
