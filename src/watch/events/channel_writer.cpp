#include <chrono>
#include <cstdlib>
#include <ostream>
#include <thread>

#include "watch/events/channel.hpp"
#include "watch/events/ring.hpp"

namespace cbank::watch {

namespace {

/// Cheaper to refill for each event than a string stream, which has to seek.
class append_buffer final : public std::streambuf {
 public:
  std::string bytes;

 private:
  std::streamsize xsputn(const char* data, std::streamsize size) override {
    bytes.append(data, static_cast<std::size_t>(size));
    return size;
  }
};

}  // namespace

struct channel_writer::state {
  std::filesystem::path directory;
  mapped_ring shared;
  std::uint64_t written = 0;
  std::uint64_t limit = ring::capacity;  ///< How far the reader was last seen to allow.
  bool open = true;
  append_buffer encoded;
  std::ostream stream{&encoded};
  cereal::BinaryOutputArchive archive{stream};

  bool wait_for_room() {
    shared->written.store(written, std::memory_order_release);
    while (true) {
      limit = shared->read.load(std::memory_order_acquire) + ring::capacity;
      if (written < limit) return true;
      const descriptor lock(::open(directory.c_str(), O_RDONLY | O_CLOEXEC));
      if (lock.get() < 0 ? errno == ENOENT : lock.abandoned()) return false;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }

  void put(std::string_view data) {
    while (!data.empty() && open) {
      const std::size_t at = written % ring::capacity;
      const std::size_t part = std::min({data.size(), ring::capacity - at, limit - written});
      data.copy(&shared->bytes[at], part);
      written += part;
      data.remove_prefix(part);
      if (written == limit) open = wait_for_room();
    }
  }
};

channel_writer::channel_writer(const std::filesystem::path& directory)
    : state_(std::make_unique<state>()) {
  std::string name = directory / "XXXXXX";
  const descriptor file(::mkostemp(name.data(), O_CLOEXEC));
  if (file.get() < 0) throw_errno("cannot create " + name);
  // With its blocks allocated, a full disk cannot turn a later store into SIGBUS.
  errno = ::posix_fallocate(file.get(), 0, sizeof(ring));
  if (errno != 0) throw_errno("cannot make room for " + name);
  // The mapping keeps the open file, and so the lock, after the descriptor is closed.
  if (::flock(file.get(), LOCK_EX) != 0) throw_errno("cannot lock " + name);
  state_->directory = directory;
  state_->shared = map_ring(file);
  ::madvise(state_->shared.get(), sizeof(ring), MADV_DONTFORK);
  // Touching every page now keeps the faults out of the program's launches.
  state_->shared->bytes.fill(0);
  std::filesystem::rename(name, name + ring::extension);
}

channel_writer::~channel_writer() = default;

bool channel_writer::send(const event& next) {
  state& self = *state_;
  self.encoded.bytes.clear();
  self.archive(next);
  const auto size = static_cast<ring::length_prefix>(self.encoded.bytes.size());
  self.put({reinterpret_cast<const char*>(&size), sizeof size});
  self.put(self.encoded.bytes);
  self.shared->written.store(self.written, std::memory_order_release);
  return self.open;
}

}  // namespace cbank::watch
