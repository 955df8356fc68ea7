#include "binary/containers/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace cbank::binary {

mapped_file::mapped_file(const std::filesystem::path& path) {
  std::error_code problem;
  if (std::filesystem::is_other(path, problem)) throw input_error("not a regular file");
  size_ = std::filesystem::file_size(path, problem);
  if (problem) throw input_error(problem.message());
  if (size_ == 0) return;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  start_ =
      descriptor < 0 ? MAP_FAILED : mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  problem.assign(errno, std::generic_category());
  if (descriptor >= 0) close(descriptor);
  if (start_ == MAP_FAILED) throw input_error(problem.message());
}

mapped_file::~mapped_file() {
  if (start_ != nullptr) munmap(start_, size_);
}

void mapped_file::note_read(std::size_t count) {
  constexpr std::size_t most_kept = std::size_t{16} << 20;
  if (read_.fetch_add(count) + count < most_kept) return;
  read_ = 0;
  madvise(start_, size_, MADV_DONTNEED);
}

}  // namespace cbank::binary
