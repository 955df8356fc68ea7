// Values on CUDA devices.

#include "runtime/base/immortal.hpp"
#include "runtime/base/process.hpp"
#include "runtime/copies/lease.hpp"
#include "runtime/extras/access.hpp"
#include "runtime/extras/deep_copies/device_block.hpp"
#include "runtime/extras/deep_copies/object_graph.hpp"
#include "runtime/extras/store.hpp"
#include "runtime/extras/tables/capacity.hpp"
#include "runtime/extras/tables/table_access.hpp"

namespace cbank::runtime {
namespace {

constexpr const char* cannot_wait = "a graph cannot wait for a value. Use cbank::copy_from";

queue queue_for(cbank_where where) {
  auto* const named = static_cast<CUstream>(where.stream);
  return queue(where.place == CBANK_BLOCKING ? stream_for_blocking(named) : named);
}

template <class Work>
void on_each(cbank_where to, Work work) {
  if (to.place != CBANK_ALL_DEVICES) {
    const queue target = queue_for(to);
    work(target);
    if (to.place == CBANK_BLOCKING && !target.capturing) target.wait();
    return;
  }
  for_each_device([&] {
    const queue legacy(CU_STREAM_LEGACY);
    work(legacy);
    legacy.wait();
  });
}

/// Device memory that does not overlap a deep copy from before a reset. A stale `cbank::owned` can
/// then be told from a good one by its pointers.
memory take_unclaimed(const queue& target, std::size_t bytes) {
  for (;;) {
    memory fresh = target.owner.resources.take_device(bytes, target.key);
    const std::shared_ptr<block> stale = block::overlapping(unified(fresh.get()), bytes);
    if (stale == nullptr) return fresh;
    stale->keep(std::make_shared<memory>(std::move(fresh)));
  }
}

class device_values final : public store {
 public:
  void write(std::span<const update> updates, cbank_where to) override {
    if (to.place == CBANK_ALL_DEVICES)
      for_each_device([&] { check_updates(updates, queue(CU_STREAM_LEGACY)); });
    on_each(to, [&](const queue& target) { write_updates(updates, target, write_kind::set); });
  }

  void read(const selection& source, void* out, cbank_where from) override {
    const queue reader = queue_for(from);
    reader.refuse_capture(cannot_wait);
    reader.wait();
    read_selection(source, reader,
                   [&](CUdeviceptr first) { download(out, first, source.bytes, reader.stream); });
  }

  std::size_t length(record& table, cbank_where from) override {
    const queue reader = queue_for(from);
    reader.refuse_capture(cannot_wait);
    reader.wait();
    return descriptor_after(claim_to_read(table, reader.owner, false), reader).length;
  }

  std::size_t last_length(record& table) override {
    return ask(table, [&](locked_table& locked) {
      if (!locked->table.graphs_differ()) return locked->table.last().length;
      locked.lock.unlock();
      context& current = current_context();
      return descriptor_now(claim_to_read(table, current, false), current).length;
    });
  }

  std::size_t greatest_length(record& table) override {
    return ask(table, [](locked_table& locked) { return locked->table.greatest_length(); });
  }

  void reserve(record& table, std::size_t bytes, cbank_where to) override {
    on_each(to, [&](const queue& target) { reserve_on(target, table, bytes); });
  }

  void release(record& table, cbank_where to) override {
    if (inherited_cuda() || !knows_a_context()) return;
    try {
      on_each(to, [&](const queue& target) { release_on(target, table); });
    } catch (const failure& caught) {
      // The memory goes with the process, and a destructor must not throw.
      if (!is_exiting() && caught.cuda_status != CUDA_ERROR_DEINITIALIZED) throw;
    }
  }

  void discard(record& table) override {
    if (cuda_may_be_gone() || !has_device_state(table)) return;
    drain(table);
    for_each_known_context([&](context& inside) { discard_in(inside, table); });
  }

  void close() override {
    if (!inherited_cuda()) for_each_known_context(&context::close);
  }

  std::unique_ptr<block_owner> deep_copy(const cbank_objects& roots, cbank_where to) override {
    const queue target = queue_for(to);
    target.refuse_capture("a graph cannot allocate a deep copy. Make it before the capture");
    require_living_origin(block_owner::origin_of(roots.data).get(), target.owner);
    kind_cache kind;
    block_finder find;
    block_list declared;
    const object_graph graph(roots, [&](const pointer& found) {
      const memory_kind reached = kind(found.target);
      if (reached == memory_kind::pageable) return false;
      const std::shared_ptr<block>& home = find(found.target);
      require_reachable(found, home.get(), target.owner);
      if (reached == memory_kind::pinned) return false;
      if (home != nullptr && (declared.empty() || declared.back() != home))
        declared.push_back(home);
      return true;
    });
    const auto copy = std::make_shared<device_block>(
        target.owner, take_unclaimed(target, graph.size()), graph.size(), target.take_event());
    memory staging = target.owner.resources.take_pinned(graph.size(), target.key);
    const transfer whole{unified(copy->storage.get()), unified(staging.get()), graph.size()};
    graph.write(staging.get(), whole.to);
    auto owner = std::make_unique<block_owner>(
        copy, cbank_objects{staging.get() + graph.roots_offset(), roots.count, roots.type});
    wait_for_uploads(keep_targets(*copy, {staging.get(), graph.size()}, std::move(declared)),
                     target);
    target.copy_and_keep({&whole, 1}, {std::move(staging), copy});
    driver().cuEventRecord(copy->uploaded.get(), target.stream);
    block::publish(copy);
    if (to.place == CBANK_BLOCKING) target.wait();
    return owner;
  }

 private:
  /// Asks about a table's length in the current context, with its state locked.
  template <class Question>
  static std::size_t ask(record& table, Question question) {
    // A table that no device has seen is empty, and saying so must not start CUDA.
    if (!has_device_state(table)) return 0;
    residence* const state = &residence_of(table, current_context());
    locked_table locked(table, *state);
    return state->generation == table.generation ? question(locked) : 0;
  }
};

}  // namespace
}  // namespace cbank::runtime

cbank::runtime::store* cbank::runtime::device_store() { return &immortal<device_values>(); }
