// Reads files, folders, archives and packages into the model.
#pragma once

#include <filesystem>
#include <set>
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
  std::set<std::filesystem::path> seen = {};  ///< So that a file is read once, by whatever name.
};

/// Whether a file's first bytes are those of a binary, of PTX, of an archive or of a package.
bool is_input(byte_view front);

/// Adds a file of any supported kind that is already in memory.
void load_bytes(byte_view bytes, const std::string& path, const read_options& options,
                inventory& into);

/// Adds a file, or every input beneath a folder. `starting` is told each binary's name.
void load_path(
    const std::filesystem::path& path, read_options options, inventory& into,
    const std::function<void(const std::string&)>& starting = [](const auto&) {});

}  // namespace cbank::binary
