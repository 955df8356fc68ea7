#pragma once

#include <filesystem>
#include <string_view>

namespace cbank::report {

/// Replaces a file whole or not at all. Throws `std::system_error`, which names the file.
void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace cbank::report
