// Folders whose contents no other user can change.
#pragma once

#include <filesystem>

namespace cbank::isolate {

/// Makes the folder if need be, and returns its real path. Throws `std::runtime_error` if it cannot
/// be made, or if another user could write to it or replace it.
std::filesystem::path private_folder(const std::filesystem::path& wanted);

}  // namespace cbank::isolate
