// Lists what lies beneath a folder, through links too.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

namespace cbank::binary {

/// The same for all names of a file or a folder.
using file_identity = std::pair<dev_t, ino_t>;

/// Nothing if the path leads nowhere.
std::optional<file_identity> identity_of(const std::filesystem::path& path);

struct folder_listing {
  std::vector<std::filesystem::path> files = {};  ///< All but folders, so dead links too. Sorted.
  std::vector<std::pair<std::filesystem::path, std::error_code>> closed_folders = {};
};

/// Each folder is entered once, and by its own name if that is beneath `top`. A link to a folder
/// that holds `top` is a loop, and is not followed.
folder_listing list_beneath(const std::filesystem::path& top);

}  // namespace cbank::binary
