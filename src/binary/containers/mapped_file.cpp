#include "binary/containers/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <system_error>

namespace cbank::binary {

/// What the signal handler knows of a live mapping.
struct mapping_guard {
  std::atomic<bool> taken = false;
  std::atomic<void*> start = nullptr;
  std::atomic<std::size_t> size = 0;
  std::atomic<bool> failed = false;
};

namespace {

std::array<mapping_guard, 64> guards;
struct sigaction earlier_action;

/// A page past a file's new end raises SIGBUS. Zeros take its place, and the reader goes on.
void on_lost_page(int signal, siginfo_t* info, void*) {
  const auto page = reinterpret_cast<std::uintptr_t>(info->si_addr) &
                    ~(static_cast<std::uintptr_t>(getpagesize()) - 1);
  for (mapping_guard& guard : guards) {
    const std::uintptr_t offset = page - reinterpret_cast<std::uintptr_t>(guard.start.load());
    if (offset >= guard.size) continue;
    guard.failed = true;
    if (mmap(reinterpret_cast<void*>(page), guard.size - offset, PROT_READ,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
      return;
    }
  }
  sigaction(signal, &earlier_action, nullptr);
  raise(signal);
}

mapping_guard* take_guard(void* start, std::size_t size) {
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction action = {};
    action.sa_sigaction = on_lost_page;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &earlier_action);
  });
  for (mapping_guard& guard : guards) {
    if (guard.taken.exchange(true)) continue;
    guard.failed = false;
    guard.start = start;
    guard.size = size;
    return &guard;
  }
  return nullptr;
}

[[noreturn]] void fail(int error) { throw input_error(std::generic_category().message(error)); }

int open_regular(const std::filesystem::path& path) {
  // Merely opening a device or a pipe can block, or have an effect.
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) throw input_error("not a regular file");
  if (std::filesystem::is_directory(path, ignored)) fail(EISDIR);
  return open(path.c_str(), O_RDONLY | O_CLOEXEC);
}

}  // namespace

mapped_file::mapped_file(const std::filesystem::path& path) { map(open_regular(path)); }

mapped_file::mapped_file(int descriptor) { map(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)); }

void mapped_file::map(int descriptor) {
  if (descriptor < 0) fail(errno);
  struct stat facts = {};
  const bool known = fstat(descriptor, &facts) == 0;
  size_ = static_cast<std::size_t>(facts.st_size);
  if (size_ > 0) start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (!known || start_ == MAP_FAILED) {
    const int error = errno;
    close(descriptor);
    fail(error);
  }
  descriptor_ = descriptor;
  guard_ = take_guard(start_, size_);
}

mapped_file::~mapped_file() {
  if (guard_ != nullptr) {
    guard_->size = 0;
    guard_->taken = false;
  }
  if (start_ != nullptr) munmap(start_, size_);
  close(descriptor_);
}

void mapped_file::require_whole() const {
  struct stat facts = {};
  if ((guard_ != nullptr && guard_->failed) || fstat(descriptor_, &facts) != 0 ||
      static_cast<std::size_t>(facts.st_size) < size_) {
    throw input_error("the file shrank while it was read");
  }
}

void mapped_file::note_read(std::size_t count) {
  constexpr std::size_t most_kept = std::size_t{16} << 20;
  if (read_.fetch_add(count) + count < most_kept) return;
  read_ = 0;
  madvise(start_, size_, MADV_DONTNEED);
}

}  // namespace cbank::binary
