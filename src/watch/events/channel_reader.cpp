// cbank's end of the channel: from each watched process's ring to events.

#include <cstdlib>
#include <cstring>
#include <list>
#include <sstream>

#include "watch/events/channel.hpp"
#include "watch/events/ring.hpp"

namespace cbank::watch {
namespace {

namespace fs = std::filesystem;

struct source {
  id process;
  descriptor file;
  mapped_ring shared;
  std::string pending = {};  ///< The start of an event whose end has not arrived.
};

fs::path make_directory() {
  std::string name = fs::absolute(fs::temp_directory_path()) / "cbank-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_errno("cannot create " + name);
  return name;
}

/// Moves what is in the ring to `pending`, and says how much that was.
std::size_t take_bytes(source& from) {
  ring& shared = *from.shared;
  const std::uint64_t read = shared.read.load(std::memory_order_relaxed);
  const std::size_t size =
      std::min(shared.written.load(std::memory_order_acquire) - read, ring::capacity);
  const std::size_t at = read % ring::capacity;
  const std::size_t first = std::min(size, ring::capacity - at);
  from.pending.append(&shared.bytes[at], first).append(shared.bytes.data(), size - first);
  shared.read.store(read + size, std::memory_order_release);
  return size;
}

}  // namespace

struct channel_reader::state {
  receiver receive;
  fs::path directory = make_directory();
  descriptor lock{::open(directory.c_str(), O_RDONLY | O_CLOEXEC)};
  loss_socket losses{directory};
  std::list<source> sources = {};
  id processes = 0;

  void adopt_new_rings() {
    // A program may empty the temporary directory. Processes that start later then report on the
    // socket that they are not watched.
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, missing)) {
      if (entry.path().extension() != ring::extension) continue;
      descriptor file(::open(entry.path().c_str(), O_RDWR | O_CLOEXEC));
      if (file.get() < 0) throw_errno("cannot open " + entry.path().string());
      mapped_ring shared = map_ring(file);
      sources.push_back({++processes, std::move(file), std::move(shared)});
      fs::remove(entry.path());
    }
  }

  void deliver_losses() const {
    std::array<char, 512> message{};
    for (ssize_t size = 0;
         (size = ::recv(losses.file.get(), message.data(), message.size(), 0)) > 0;) {
      event lost = events::lost_process{{message.data(), static_cast<std::size_t>(size)}};
      receive(0, lost);
    }
  }

  void deliver(source& from) const {
    std::istringstream in(std::move(from.pending));
    cereal::BinaryInputArchive archive(in);
    std::string_view rest = in.view();
    ring::length_prefix size = 0;
    while (rest.size() >= sizeof size) {
      std::memcpy(&size, rest.data(), sizeof size);
      if (rest.size() - sizeof size < size) break;
      event next;
      archive(size, next);
      rest.remove_prefix(sizeof size + size);
      receive(from.process, next);
    }
    from.pending = rest;
  }

  void end(const source& from, bool running) const {
    event last = events::process_end{running};
    // A process that died before its first event sent no `process_begin`, so it gets no end.
    if (from.shared->read.load() > from.pending.size()) receive(from.process, last);
  }
};

channel_reader::channel_reader(receiver receive)
    : state_(new state{.receive = std::move(receive)}) {
  if (::flock(state_->lock.get(), LOCK_EX) != 0) throw_errno("cannot lock " + directory().string());
  const loss_socket& losses = state_->losses;
  if (::bind(losses.file.get(), losses.name(), sizeof losses.address) != 0)
    throw_errno("cannot open a socket");
}

channel_reader::~channel_reader() {
  std::error_code ignored;
  fs::remove_all(state_->directory, ignored);
}

const fs::path& channel_reader::directory() const { return state_->directory; }

bool channel_reader::poll() {
  state_->adopt_new_rings();
  state_->deliver_losses();
  bool busy = false;
  state_->sources.remove_if([&](source& from) {
    // Asked first, so that everything a dead process sent is taken below.
    const bool gone = from.file.abandoned();
    busy |= take_bytes(from) > ring::capacity / 16;
    state_->deliver(from);
    if (gone) state_->end(from, false);
    return gone;
  });
  return busy;
}

bool channel_reader::has_writers() const { return !state_->sources.empty(); }

void channel_reader::close() {
  poll();
  for (const source& from : state_->sources) state_->end(from, true);
  state_->sources.clear();
}

}  // namespace cbank::watch
