// Host values. A constant's lives in its stand-ins; a table's stand-ins point to storage kept here.

#include <cstring>
#include <mutex>
#include <unordered_map>

#include "runtime/base/immortal.hpp"
#include "runtime/base/process.hpp"
#include "runtime/extras/deep_copies/object_graph.hpp"
#include "runtime/extras/store.hpp"
#include "runtime/model/catalogue.hpp"

namespace cbank::runtime {
namespace {

struct host_state {
  std::byte* data() const { return storage.empty() ? nullptr : storage.back().get(); }

  std::vector<aligned_bytes> storage;  ///< The last is in use; a reader may still hold the others.
  std::uint64_t generation = 0;
  std::size_t capacity = 0;
  std::size_t length = 0;
  block_holds holds;
};

struct host_block : block {
  host_block(aligned_bytes bytes, std::size_t size)
      : block(host_place, reinterpret_cast<std::uintptr_t>(bytes.get()), size),
        memory(std::move(bytes)) {}

  aligned_bytes memory;
};

using host_states = std::unordered_map<const record*, host_state>;

/// Hold `locks().host_values`.
host_state& state_of(const record& constant) {
  auto& all = immortal<host_states>();
  const std::uint64_t generation = constant.generation;
  if (const auto known = all.find(&constant); known != all.end()) {
    if (known->second.generation == generation) return known->second;
    all.erase(known);
  }
  host_state& fresh = all[&constant];
  fresh.generation = generation;
  return fresh;
}

void publish(record& table, const host_state& state) {
  const descriptor now{reinterpret_cast<std::uintptr_t>(state.data()), state.length};
  catalogue::instance().write_host(table, 0, std::as_bytes(std::span(&now, 1)));
}

void make_room(record& table, host_state& state, std::size_t bytes) {
  if (bytes <= state.capacity) return;
  const std::size_t capacity = grown_capacity(state.capacity, bytes);
  aligned_bytes larger = allocate_on_host(capacity);
  if (state.length != 0) std::memcpy(larger.get(), state.data(), state.length * table.entry_size);
  state.storage.push_back(std::move(larger));
  state.capacity = capacity;
  publish(table, state);
}

/// Does everything that can fail, and changes no value.
void prepare(const update& write, host_state& state) {
  if (write.is_whole_table()) {
    make_room(*write.constant, state, write.bytes);
  } else if (write.constant->is_table()) {
    require_inside(write, state.length);
  }
}

void apply(const update& write, host_state& state) {
  if (write.bytes != 0 && write.constant->is_table()) {
    std::memmove(state.data() + write.offset, write.source.data, write.bytes);
  } else if (write.bytes != 0) {
    catalogue::instance().write_host(
        *write.constant, write.offset,
        {static_cast<const std::byte*>(write.source.data), write.bytes});
  }
  if (write.is_whole_table()) {
    state.length = write.source.count;
    publish(*write.constant, state);
  }
}

class host_values final : public store {
 public:
  void write(std::span<const update> updates, cbank_where) override {
    block_list dropped;  // One write's source may lie in a block that another drops.
    const std::scoped_lock lock(locks().host_values);
    for (const update& change : updates) {
      with_name_of(*change.constant, [&] { prepare(change, state_of(*change.constant)); });
    }
    for (const update& change : updates) {
      host_state& state = state_of(*change.constant);
      apply(change, state);
      change.apply_to(state.holds, dropped);
    }
  }

  void read(const selection& source, void* out, cbank_where) override {
    if (!source.constant->is_table()) {
      if (source.bytes == 0) return;
      catalogue::instance().read_host(*source.constant, source.offset,
                                      {static_cast<std::byte*>(out), source.bytes});
      return;
    }
    const std::scoped_lock lock(locks().host_values);
    const host_state& state = state_of(*source.constant);
    require_inside(source, state.length);
    if (source.bytes != 0) std::memmove(out, state.data() + source.offset, source.bytes);
  }

  std::size_t length(record& table, cbank_where) override { return last_length(table); }

  std::size_t last_length(record& table) override {
    const std::scoped_lock lock(locks().host_values);
    return state_of(table).length;
  }

  std::size_t greatest_length(record& table) override { return last_length(table); }

  void reserve(record& table, std::size_t bytes, cbank_where) override {
    const std::scoped_lock lock(locks().host_values);
    make_room(table, state_of(table), bytes);
  }

  void release(record& table, cbank_where) override {
    const std::scoped_lock lock(locks().host_values);
    publish(table, host_state{});
    immortal<host_states>().erase(&table);
  }

  std::unique_ptr<block_owner> deep_copy(const cbank_objects& roots, cbank_where) override {
    const object_graph graph(roots, [](const pointer&) { return false; });
    const auto copy = std::make_shared<host_block>(
        allocate_on_host(graph.size(), graph.alignment()), graph.size());
    std::byte* const image = copy->memory.get();
    graph.write(image, reinterpret_cast<std::uintptr_t>(image));
    keep_targets(*copy, {image, graph.size()}, {});
    block::publish(copy);
    return std::make_unique<block_owner>(
        copy, cbank_objects{image + graph.roots_offset(), roots.count, roots.type});
  }
};

}  // namespace

store& host_store() { return immortal<host_values>(); }

void drop_host_value(record& constant) {
  auto& all = immortal<host_states>();
  const std::scoped_lock lock(locks().host_values);
  // The constant may have been declared and set again since.
  const auto known = all.find(&constant);
  if (known != all.end() && known->second.generation != constant.generation) all.erase(known);
}

}  // namespace cbank::runtime
