#include "runtime/extras/tables/table_access.hpp"

#include <algorithm>
#include <array>

#include "runtime/owners/shared.hpp"

namespace cbank::runtime {
namespace {

using possibility = table_state::possibility;

descriptor read_descriptor(const claimed& table, CUstream stream) {
  descriptor found;
  download(&found, table.copies->front().address, sizeof found, stream);
  return found;
}

bool fits(const selection& slice, std::size_t length) {
  return slice.offset + slice.bytes <= length * slice.constant->entry_size;
}

/// Either the one descriptor that the stream's next work will see, or those that it may see and
/// that have room for the slice.
struct outlook {
  std::optional<descriptor> known;
  std::vector<possibility> with_room = {};
  bool surely_fits = false;
};

outlook look_ahead(const selection& slice, const claimed& table, const queue& user) {
  const std::uint64_t capture = user.capturing ? user.id() : 0;
  const locked_table locked(table);
  const table_state& state = locked->table;
  if (const auto written = user.capturing ? state.written_by(capture) : std::nullopt)
    return {written};
  if (!state.graphs_differ()) return {state.last()};
  outlook open{std::nullopt, state.possibilities()};
  open.surely_fits = std::ranges::all_of(
      open.with_room, [&](const possibility& possible) { return fits(slice, possible.shortest); });
  std::erase_if(open.with_room,
                [&](const possibility& possible) { return !fits(slice, possible.longest); });
  return open;
}

CUdeviceptr checked(const selection& slice, descriptor table) {
  require_inside(slice, table.length);
  return table.data;
}

/// Tells the storage of a graph that uses a slice.
void note_graph(const claimed& table, const queue& user) {
  if (!user.capturing) return;
  const std::uint64_t capture = user.id();
  locked_table locked(table);
  const bool is_in_place = !locked->table.written_by(capture);
  auto tokens = std::make_shared<std::array<std::shared_ptr<void>, 2>>(
      std::array{locked->storage.graphs.join(),
                 is_in_place ? locked->storage.graphs_in_place.join() : nullptr});
  locked.lock.unlock();
  user.give_to_graph({{}, std::move(tokens)});
}

CUdeviceptr storage_to_read(const selection& slice, const claimed& table, const queue& reader) {
  const outlook ahead = look_ahead(slice, table, reader);
  if (ahead.known) return checked(slice, *ahead.known);
  if (ahead.surely_fits && ahead.with_room.size() == 1) return ahead.with_room.front().storage;
  if (!reader.capturing) return checked(slice, descriptor_after(table, reader));
  if (ahead.with_room.size() > 1) {
    fail(errc::capture,
         "other graphs leave it in storage that it has outgrown, and this one can read only one. "
         "Call cbank::reserve before those are captured");
  }
  // If the slice does not fit yet, a graph that lengthens the table will be launched first.
  return ahead.with_room.empty() ? checked(slice, descriptor_now(table, reader.owner))
                                 : ahead.with_room.front().storage;
}

}  // namespace

descriptor descriptor_after(const claimed& table, const queue& reader) {
  {
    const locked_table locked(table);
    if (!locked->table.graphs_differ()) return locked->table.last();
  }
  reader.wait();  // A copy to pageable memory would wait too, but inside the driver's locks.
  return read_descriptor(table, reader.stream);
}

descriptor descriptor_now(const claimed& table, context& current) {
  {
    const locked_table locked(table);
    table_state& state = locked->table;
    if (!state.graphs_differ() || state.has_queued_write()) return state.last();
  }
  return read_descriptor(table, current.own_stream());
}

CUdeviceptr address_to_read(const selection& source, const claimed& constant, const queue& reader) {
  if (!source.constant->is_table()) return constant.copies->front().address + source.offset;
  const CUdeviceptr base = storage_to_read(source, constant, reader);
  note_graph(constant, reader);
  return base + source.offset;
}

void storage_to_write(const selection& slice, const claimed& table, const queue& writer,
                      std::pmr::vector<CUdeviceptr>& all) {
  const outlook ahead = look_ahead(slice, table, writer);
  if (ahead.known) {
    all.push_back(checked(slice, *ahead.known));
  } else if (ahead.surely_fits || (writer.capturing && !ahead.with_room.empty())) {
    for (const possibility& possible : ahead.with_room) all.push_back(possible.storage);
  } else {
    all.push_back(checked(slice, writer.capturing ? descriptor_now(table, writer.owner)
                                                  : descriptor_after(table, writer)));
  }
  note_graph(table, writer);
}

std::optional<CUdeviceptr> room_for(std::size_t bytes, const claimed& table, const queue& writer) {
  locked_table locked(table);
  const allocation best = locked->storage.best_for(bytes);
  if (bytes <= best.bytes) return best.address;
  if (writer.capturing) return std::nullopt;
  const graph_token in_place = locked->storage.graphs_in_place;
  locked.lock.unlock();
  if (in_place.has_graphs_after_grace()) {
    fail(errc::capture,
         "it must grow, and a graph that writes or reads a slice would stay with the old storage. "
         "Call cbank::reserve before the capture, or destroy the graph first");
  }
  const allocation fresh = allocation::grown(writer.owner.resources, best.bytes, bytes);
  locked.lock.lock();
  locked->storage.add(fresh);
  return fresh.address;
}

descriptor_write::descriptor_write(descriptor value, const claimed& table, const queue& writer)
    : value_(value), table_(table), writer_(writer) {
  locked_table locked(table_);
  if (!writer_.capturing && locked->table.holds(value_)) return;
  stream_id_ = writer_.id();
  if (!writer_.capturing) {
    open_ = locked->table.begin_write(value_, stream_id_);
    return;
  }
  locked->storage.use(value_.data);
  std::shared_ptr<void> token = locked->table.capture(value_, stream_id_);
  std::shared_ptr<void> user = locked->storage.graphs.join();
  locked.lock.unlock();
  writer_.give_to_graph({{}, std::move(token)});
  writer_.give_to_graph({{}, std::move(user)});
}

descriptor_write::~descriptor_write() {
  if (open_) end({});
}

void descriptor_write::add_transfers(std::pmr::vector<transfer>& transfers) const {
  // A graph may be launched after any other write, so it always carries the descriptor.
  if (!open_ && !writer_.capturing) return;
  for (const device_copy& copy : *table_.copies) {
    transfers.push_back({copy.address, unified(&value_), sizeof value_});
  }
}

void descriptor_write::finish() {
  if (open_ || writer_.capturing) note_shared_write(table_, {0, sizeof value_}, writer_);
  if (!open_) return;
  event done = writer_.take_event();
  driver().cuEventRecord(done.get(), writer_.stream);
  end(std::move(done));
}

void descriptor_write::end(event done) noexcept {
  open_ = false;
  const locked_table locked(table_);
  // Where `release` has taken the storage meanwhile, it also puts the copies right.
  const bool counts = done && locked->storage.use(value_.data);
  locked->table.end_write(value_, stream_id_, counts ? std::move(done) : event());
}

}  // namespace cbank::runtime
