// Host values. A constant's lives in its shadows; a table's shadows point to storage kept here.

#include <cstring>

#include "runtime/base/immortal.hpp"
#include "runtime/links/object_graph.hpp"
#include "runtime/registry/registry.hpp"
#include "runtime/values/store.hpp"

namespace cbank::runtime {
namespace {

struct host_state : place_state {
  std::byte* data() const { return storage.empty() ? nullptr : storage.back().get(); }

  std::vector<aligned_bytes> storage;  ///< The last is in use; a reader may still hold the others.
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

/// A constant's host state, locked.
class locked_state {
 public:
  explicit locked_state(record& constant) : state_(find_state(constant, host_place)) {
    if (state_ == nullptr) {
      auto fresh = std::make_shared<host_state>();
      fresh->place = host_place;
      state_ = add_state(constant, std::move(fresh));
    }
    lock_ = std::unique_lock(state_->mutex);
  }

  host_state& operator*() const { return static_cast<host_state&>(*state_); }
  host_state* operator->() const { return &**this; }

 private:
  std::shared_ptr<place_state> state_;
  std::unique_lock<std::mutex> lock_;
};

void publish(record& table, const host_state& state) {
  const descriptor now{reinterpret_cast<std::uintptr_t>(state.data()), state.length};
  registry::instance().write_shadows(table, 0, std::as_bytes(std::span(&now, 1)));
}

void grow(record& table, host_state& state, std::size_t capacity) {
  aligned_bytes larger = allocate_on_host(capacity);
  if (state.length != 0) std::memcpy(larger.get(), state.data(), state.length * table.entry_size);
  state.storage.push_back(std::move(larger));
  state.capacity = capacity;
  publish(table, state);
}

/// Does everything that can fail, and changes no value.
block_list prepare(const update& write, host_state& state) {
  block_list blocks;
  for_each_pointer(write.source, "", [&](const pointer& one) { note_block(blocks, one.target); });
  if (write.is_whole_table()) {
    if (write.bytes > state.capacity) {
      grow(*write.constant, state, grown_capacity(state.capacity, write.bytes));
    }
  } else if (write.constant->is_table()) {
    require_inside(write, state.length);
  }
  return blocks;
}

void apply(const update& write, host_state& state) {
  if (write.bytes != 0 && write.constant->is_table()) {
    std::memmove(state.data() + write.offset, write.source.data, write.bytes);
  } else if (write.bytes != 0) {
    registry::instance().write_shadows(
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
  void write(std::span<const update> updates, cbank_destination) override {
    struct step {
      host_state* state;
      block_list blocks;
    };
    std::vector<locked_state> locks;
    std::vector<step> steps;
    const record* previous = nullptr;
    for (const update& one : updates) {
      if (one.constant != previous) locks.emplace_back(*one.constant);
      previous = one.constant;
      about(*one.constant, [&] { steps.push_back({&*locks.back(), prepare(one, *locks.back())}); });
    }
    block_list dropped;
    for (std::size_t i = 0; i < updates.size(); ++i) {
      apply(updates[i], *steps[i].state);
      steps[i].state->holds.overwrite(updates[i], steps[i].blocks, nullptr, dropped);
    }
  }

  void read(const selection& source, void* out, cbank_destination) override {
    if (!source.constant->is_table()) {
      if (source.bytes == 0) return;
      registry::instance().read_shadow(*source.constant, source.offset,
                                       {static_cast<std::byte*>(out), source.bytes});
      return;
    }
    const locked_state state(*source.constant);
    require_inside(source, state->length);
    if (source.bytes != 0) std::memmove(out, state->data() + source.offset, source.bytes);
  }

  std::size_t length(record& table, cbank_destination) override { return last_length(table); }

  std::size_t last_length(record& table) override { return locked_state(table)->length; }

  void reserve(record& table, std::size_t bytes, cbank_destination) override {
    const locked_state state(table);
    if (bytes > state->capacity) grow(table, *state, bytes);
  }

  void release(record& table, cbank_destination) override {
    const locked_state state(table);
    state->storage.clear();
    state->capacity = 0;
    state->length = 0;
    state->holds.clear();
    publish(table, *state);
  }

  copied_graph deep_copy(const cbank_objects& roots, cbank_destination) override {
    const object_graph graph(roots, [](const pointer&) { return false; });
    const auto copy = std::make_shared<host_block>(allocate_on_host(graph.size()), graph.size());
    graph.write(copy->memory.get(), reinterpret_cast<std::uintptr_t>(copy->memory.get()));
    block::publish(copy);
    return {copy, copy_roots(copy->memory.get() + graph.roots_offset(), roots)};
  }
};

}  // namespace

store& host_store() { return immortal<host_values>(); }

}  // namespace cbank::runtime
