#include "runtime/base/immortal.hpp"
#include "runtime/cuda/addresses.hpp"
#include "runtime/cuda/lease.hpp"
#include "runtime/cuda/upload.hpp"
#include "runtime/links/object_graph.hpp"
#include "runtime/values/store.hpp"

namespace cbank::runtime::cuda {
namespace {

constexpr const char* cannot_wait = "a graph cannot wait for a value. Use cbank::copy_from";

template <class Work>
void on_each(cbank_destination to, Work work) {
  if (to.place == cbank_on_stream) {
    work(queue(to.stream));
    return;
  }
  for_each_device([&] {
    const queue legacy(CU_STREAM_LEGACY);
    work(legacy);
    legacy.wait();
  });
}

/// Graphs may have changed a table behind the runtime's back; then a bank has to be asked.
/// `reader` has been waited for, so that the lock is not held for long.
descriptor actual(const residence& table, const queue& reader) {
  descriptor known = table.table.current();
  if (!table.table.banks_hold(known)) {
    download(&known, table.copies.front().address, sizeof known, reader.stream);
  }
  return known;
}

void republish(descriptor value, residence& table, const queue& target) {
  std::pmr::vector<transfer> transfers;
  publish(value, table, false, transfers);
  table.written = true;
  target.upload(transfers);
}

class device_values final : public store {
 public:
  void write(std::span<const update> updates, cbank_destination to) override {
    if (to.place == cbank_on_all_devices) {
      for_each_device([&] {
        const queue legacy(CU_STREAM_LEGACY);
        const upload checked(updates, legacy);
      });
    }
    on_each(to, [&](const queue& target) {
      if (!target.capturing) catch_up(target.owner);
      upload(updates, target).submit();
    });
  }

  void read(const selection& source, void* out, cbank_destination from) override {
    const queue reader(from.stream);
    reader.refuse_capture(cannot_wait);
    reader.wait();
    const single_claim state(*source.constant, reader.owner, false);
    CUdeviceptr base = state->copies.front().address;
    if (source.constant->is_table()) {
      const descriptor table = actual(*state, reader);
      require_inside(source, table.length);
      base = table.data;
    }
    download(out, base + source.offset, source.bytes, reader.stream);
  }

  std::size_t length(record& table, cbank_destination from) override {
    const queue reader(from.stream);
    reader.refuse_capture(cannot_wait);
    reader.wait();
    return actual(*single_claim(table, reader.owner, false), reader).length;
  }

  std::size_t last_length(record& table) override {
    // A table that no device has seen is empty, and saying so must not start CUDA.
    if (!has_device_state(table)) return 0;
    const std::shared_ptr<residence> state = residence_of(table, current_context());
    const std::scoped_lock lock(state->mutex);
    return state->generation == table.generation ? state->table.current().length : 0;
  }

  void reserve(record& table, std::size_t bytes, cbank_destination to) override {
    on_each(to, [&](const queue& target) {
      const single_claim state(table, target.owner, target.capturing);
      if (bytes <= state->table.capacity()) return;
      target.refuse_capture("a graph cannot allocate a table. Reserve before the capture");
      require_write_access(*state, target);
      const descriptor old = state->table.current();
      const descriptor moved{state->table.prepare(bytes, bytes), old.length};
      const transfer contents{moved.data, old.data, old.length * table.entry_size};
      if (contents.bytes != 0) target.copy({&contents, 1});
      republish(moved, *state, target);
      state->table.commit(moved, false);
    });
  }

  void release(record& table, cbank_destination to) override {
    on_each(to, [&](const queue& target) {
      target.refuse_capture("a graph cannot free a table");
      const relaxed_capture relaxed;
      {
        const single_claim state(table, target.owner, false);
        require_write_access(*state, target);
        driver().wait_for_context();
        republish({}, *state, target);
        state->table.restart();
        driver().wait_for_stream(target.stream);
        state->holds.clear();
        state->table.free();
      }
      target.owner.resources.trim();
    });
  }

  copied_graph deep_copy(const cbank_objects& roots, cbank_destination to) override {
    const queue target(to.stream);
    target.refuse_capture("a graph cannot allocate a deep copy. Make it before the capture");
    kind_cache kind;
    block_list needs;
    const object_graph graph(roots, [&](const pointer& found) {
      if (kind(found.target) != memory_kind::device) return false;
      note_device_block(needs, found, target.owner);
      return true;
    });
    pool& resources = target.owner.resources;
    const auto copy = std::make_shared<device_block>(
        target.owner, resources.take_device(graph.size()), graph.size(), resources.take_event());
    memory staging = resources.take_pinned(graph.size());
    const transfer whole{unified(copy->storage.get()), unified(staging.get()), graph.size()};
    graph.write(staging.get(), whole.to);
    copied_graph result{copy, copy_roots(staging.get() + graph.roots_offset(), roots)};
    wait_for_uploads(needs, target);
    copy->needs = std::move(needs);
    target.copy_and_keep({&whole, 1}, {std::move(staging), copy});
    driver().record_event(copy->uploaded.get(), target.stream);
    block::publish(copy);
    return result;
  }
};

}  // namespace
}  // namespace cbank::runtime::cuda

cbank::runtime::store* cbank::runtime::device_store() { return &immortal<cuda::device_values>(); }
