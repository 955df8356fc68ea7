// What the two ends of a channel share: a byte ring in a file, holding length-prefixed events.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

namespace cbank::watch {

struct ring {
  static constexpr std::size_t capacity = std::size_t{4} << 20U;
  /// Files with this extension are complete and locked.
  static constexpr const char* extension = ".ring";
  using length_prefix = std::uint32_t;

  alignas(64) std::atomic<std::uint64_t> written;
  alignas(64) std::atomic<std::uint64_t> read;
  alignas(64) std::array<char, capacity> bytes;
};

[[noreturn]] inline void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

class descriptor {
 public:
  explicit descriptor(int number) : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int get() const { return number_; }

  /// Whether whoever had locked the file has gone.
  [[nodiscard]] bool abandoned() const { return ::flock(number_, LOCK_SH | LOCK_NB) == 0; }

 private:
  int number_;
};

/// An abstract socket that is named after the channel's directory.
struct loss_socket {
  explicit loss_socket(const std::filesystem::path& directory) {
    directory.filename().string().copy(&address.sun_path[1], sizeof address.sun_path - 1);
  }

  [[nodiscard]] const sockaddr* name() const { return reinterpret_cast<const sockaddr*>(&address); }

  descriptor file{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
};

struct unmap {
  void operator()(ring* mapped) const { ::munmap(mapped, sizeof(ring)); }
};
using mapped_ring = std::unique_ptr<ring, unmap>;

inline mapped_ring map_ring(const descriptor& file) {
  void* address = ::mmap(nullptr, sizeof(ring), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (address == MAP_FAILED) throw_errno("cannot map an event buffer");
  return mapped_ring(static_cast<ring*>(address));
}

}  // namespace cbank::watch
