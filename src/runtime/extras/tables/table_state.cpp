#include "runtime/extras/tables/table_state.hpp"

#include <algorithm>

namespace cbank::runtime {
namespace {

void widen(table_state::possibility& possible, std::size_t length) {
  possible.shortest = std::min(possible.shortest, length);
  possible.longest = std::max(possible.longest, length);
}

}  // namespace

bool table_state::graphs_differ() const noexcept {
  return std::ranges::any_of(captured_, [&](const graph_write& write) {
    return write.leaves.storage != last_.data || write.leaves.shortest != last_.length ||
           write.leaves.longest != last_.length;
  });
}

std::vector<table_state::possibility> table_state::possibilities() const {
  std::vector<possibility> all(captured_.size());
  std::ranges::transform(captured_, all.begin(), &graph_write::leaves);
  const auto same = std::ranges::find(all, last_.data, &possibility::storage);
  if (same != all.end()) {
    widen(*same, last_.length);
  } else {
    all.push_back({last_.data, last_.length, last_.length});
  }
  return all;
}

std::size_t table_state::greatest_length() const noexcept {
  std::size_t length = last_.length;
  for (const graph_write& write : captured_) length = std::max(length, write.leaves.longest);
  return length;
}

std::shared_ptr<void> table_state::capture(descriptor written, std::uint64_t capture_id) {
  auto write = std::ranges::find(captured_, written.data,
                                 [](const graph_write& known) { return known.leaves.storage; });
  if (write == captured_.end()) {
    const possibility only{written.data, written.length, written.length};
    write = captured_.insert(write, graph_write{only, {}});
  }
  std::shared_ptr<void> graphs = write->graphs.join();
  widen(write->leaves, written.length);
  capture_id_ = capture_id;
  capture_wrote_ = written;
  return graphs;
}

std::optional<descriptor> table_state::written_by(std::uint64_t capture_id) const noexcept {
  return capture_id_ == capture_id ? std::optional(capture_wrote_) : std::nullopt;
}

bool table_state::holds(descriptor wanted) {
  if (!landed_ || last_ != wanted || !settled_) has_queued_write();
  return landed_ && last_ == wanted && is_certain();
}

bool table_state::begin_write(descriptor wanted, std::uint64_t stream) {
  const auto is_own = [&](const queued_write& write) { return write.stream == stream; };
  if (last_ == wanted && is_certain() && std::ranges::any_of(queued_, is_own)) return false;

  queued_.reserve(queued_.size() + writers_ + 1);
  // CUDA ends a graph only after its last launch has run, so this write replaces what it left.
  std::erase_if(captured_, [](const graph_write& write) { return !write.graphs.has_graphs(); });
  contested_ = (writers_ != 0 && (contested_ || latest_begun_ != wanted)) ||
               std::ranges::any_of(queued_, [&](const queued_write& write) {
                 return !is_own(write) && write.value != wanted;
               });
  latest_begun_ = wanted;
  settled_ = false;
  landed_ = false;
  ++writers_;
  return true;
}

void table_state::end_write(descriptor written, std::uint64_t stream, event done) noexcept {
  --writers_;
  if (!done) {
    contested_ = true;
    settled_ = false;
    return;
  }
  last_ = written;
  settled_ = !contested_;
  std::erase_if(queued_, [&](const queued_write& write) { return write.stream == stream; });
  queued_.push_back({stream, written, std::move(done)});
}

bool table_state::has_queued_write() {
  if (queued_.empty()) return false;
  const relaxed_capture relaxed;
  std::erase_if(queued_, [&](const queued_write& write) {
    // An error leaves the write counted, and the next copy reports it.
    const bool has_run = driver().cuEventQuery.attempt(write.done.get()) == CUDA_SUCCESS;
    landed_ = landed_ || (has_run && settled_);
    return has_run;
  });
  return !queued_.empty();
}

void table_state::clear() noexcept {
  last_ = {};
  settled_ = false;
  contested_ = true;
  captured_.clear();
  capture_id_.reset();
}

}  // namespace cbank::runtime
