#include "isolate/private_folder.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

namespace cbank::isolate {
namespace {

namespace fs = std::filesystem;

void make_folders(const fs::path& folder) {
  if (std::error_code ignored; folder == folder.root_path() || fs::is_directory(folder, ignored))
    return;
  make_folders(folder.parent_path());
  if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST)
    throw std::system_error(errno, std::generic_category(), "cannot make " + folder.string());
}

}  // namespace

fs::path private_folder(const fs::path& wanted) {
  make_folders(fs::absolute(wanted));
  fs::path real = fs::canonical(wanted);
  for (fs::path folder = real; folder != folder.root_path(); folder = folder.parent_path()) {
    struct stat facts{};
    if (::stat(folder.c_str(), &facts) != 0 || !S_ISDIR(facts.st_mode))
      throw std::runtime_error(folder.string() + " is no folder");
    // In a sticky folder such as /tmp, only its owner can replace an entry.
    const bool is_open = (facts.st_mode & (S_IWGRP | S_IWOTH)) != 0 &&
                         (folder == real || (facts.st_mode & S_ISVTX) == 0);
    if (is_open || (facts.st_uid != ::geteuid() && facts.st_uid != 0))
      throw std::runtime_error("another user can write to " + folder.string());
  }
  return real;
}

}  // namespace cbank::isolate
