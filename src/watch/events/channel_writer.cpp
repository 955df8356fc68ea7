// The watched program's end of the channel: from events to its ring.

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "watch/events/channel.hpp"
#include "watch/events/ring.hpp"

namespace cbank::watch {

namespace {

/// Writes what `cereal::BinaryOutputArchive` does, without a stream's virtual call for each field.
class buffer_archive
    : public cereal::OutputArchive<buffer_archive, cereal::AllowEmptyClassElision> {
 public:
  buffer_archive() : OutputArchive(this) {}

  void append(const void* data, std::size_t size) {
    if (size > bytes_.size() - used_) bytes_.resize(2 * (used_ + size));
    std::memcpy(&bytes_[used_], data, size);
    used_ += size;
  }

  /// Empties the buffer and returns what it held, which is valid until the next append.
  std::string_view take() { return {bytes_.data(), std::exchange(used_, 0)}; }

 private:
  std::string bytes_;
  std::size_t used_ = 0;
};

template <class T>
  requires std::is_arithmetic_v<T>
void save(buffer_archive& archive, const T& value) {
  archive.append(&value, sizeof value);
}

template <class T>
void serialize(buffer_archive& archive, cereal::NameValuePair<T>& field) {
  archive(field.value);
}

template <class T>
void serialize(buffer_archive& archive, cereal::SizeTag<T>& tag) {
  archive(tag.size);
}

template <class T>
void save(buffer_archive& archive, const cereal::BinaryData<T>& block) {
  if (block.size > 0) archive.append(block.data, block.size);
}

}  // namespace

struct channel_writer::state {
  std::filesystem::path directory;
  mapped_ring shared;
  std::uint64_t written = 0;
  std::uint64_t limit = ring::capacity;  ///< `written` may grow to this without waiting.
  bool open = true;
  buffer_archive archive;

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

bool report_loss(const std::filesystem::path& directory, std::string_view message) {
  const loss_socket reader(directory);
  return ::sendto(reader.file.get(), message.data(), message.size(), 0, reader.name(),
                  sizeof reader.address) > 0;
}

bool channel_writer::send(const event& next) {
  state& self = *state_;
  self.archive(next);
  const std::string_view encoded = self.archive.take();
  const auto size = static_cast<ring::length_prefix>(encoded.size());
  self.put({reinterpret_cast<const char*>(&size), sizeof size});
  self.put(encoded);
  self.shared->written.store(self.written, std::memory_order_release);
  return self.open;
}

}  // namespace cbank::watch
