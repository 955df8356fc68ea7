#include "simulated/machine.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <thread>
#include <utility>

namespace simulated {

thread_local CUstreamCaptureMode machine::capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUgraphNode_st copy_node(void* to, const void* from, std::size_t bytes) {
  return {CU_GRAPH_NODE_TYPE_MEMCPY,
          [=] { return std::memcpy(to, from, bytes), true; },
          nullptr,
          to,
          from,
          bytes};
}

machine& machine::instance() {
  static auto* const instance = new machine();
  return *instance;
}

CUcontext& machine::current() {
  thread_local CUcontext context = nullptr;
  return context;
}

CUresult machine::select(int device) {
  if (device < 0 || device >= static_cast<int>(contexts.size())) return CUDA_ERROR_INVALID_DEVICE;
  current() = &contexts[static_cast<std::size_t>(device)];
  if (current()->id == 0) {
    current()->id = ++last_id_;
    current()->legacy = new_stream();
  }
  return CUDA_SUCCESS;
}

CUcontext machine::started() {
  if (current() != nullptr && current()->primary != nullptr) return current()->primary;
  select(current() != nullptr ? current()->device : 0);
  return current();
}

void machine::reset(CUcontext context) {
  wait_for(context);
  std::erase_if(allocations, [&](const auto& entry) { return entry.second.owner == context; });
  std::erase_if(events, [&](const auto& entry) { return entry.second->owner == context; });
  std::erase_if(streams_, [&](const auto& stream) { return stream->owner == context; });
  *context = {context->device};
}

CUcontext machine::new_green_context() {
  CUcontext primary = started();
  CUcontext before = std::exchange(current(), &green_contexts_.emplace_back());
  *current() = {.device = primary->device, .id = new_id(), .primary = primary};
  current()->legacy = new_stream();
  return std::exchange(current(), before);
}

CUresult machine::allocate(void** out, std::size_t bytes, bool pinned) {
  if (is_forbidden()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (bytes > std::size_t{1} << 30U) return CUDA_ERROR_OUT_OF_MEMORY;
  // Whole pages, as the library may assume, and not zero, as it may not.
  constexpr std::size_t page = 4096;
  std::vector<std::byte> storage;
  if (to_reuse_.size == bytes && to_reuse_.pinned == pinned) storage.swap(to_reuse_.storage);
  storage.assign(bytes + 2 * page, std::byte{0xAB});
  *out = storage.data() + (page - reinterpret_cast<std::uintptr_t>(storage.data()) % page);
  allocations.emplace(*out, allocation{std::move(storage), bytes, started(), pinned, ++last_id_});
  return CUDA_SUCCESS;
}

void* machine::load_variable(const std::vector<std::byte>& initial) {
  const CUstreamCaptureMode mode = std::exchange(capture_mode, CU_STREAM_CAPTURE_MODE_RELAXED);
  void* copy = nullptr;
  allocate(&copy, initial.size(), false);
  capture_mode = mode;
  return std::memcpy(copy, initial.data(), initial.size());
}

CUresult machine::release(const void* begin) {
  const auto found = allocations.find(begin);
  if (found == allocations.end()) return CUDA_ERROR_INVALID_VALUE;
  wait_for(found->second.owner);
  allocations.erase(begin);
  return CUDA_SUCCESS;
}

void machine::reset_and_reuse(const void* address, bool pinned) {
  to_reuse_ = std::move(allocations.lower_bound(address)->second);
  to_reuse_.pinned = pinned;
  reset(to_reuse_.owner);
}

const allocation* machine::find(const void* address, std::size_t bytes) const {
  const auto found = allocations.lower_bound(address);
  if (found == allocations.end()) return nullptr;
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(found->first);
  return offset + bytes <= found->second.size ? &found->second : nullptr;
}

std::size_t machine::bytes_in_use(bool pinned) const {
  std::size_t bytes = 0;
  for (const auto& [begin, allocated] : allocations)
    bytes += allocated.pinned == pinned ? allocated.size : 0;
  return bytes;
}

CUstream machine::new_stream() {
  auto reused = std::ranges::find_if(
      streams_, [](const auto& stream) { return stream->destroyed && stream->queue.empty(); });
  if (reused == streams_.end()) reused = streams_.insert(reused, std::make_unique<CUstream_st>());
  const bool is_green = current()->primary != nullptr;
  (*reused)->owner = is_green ? current()->primary : current();
  (*reused)->green = is_green ? current() : nullptr;
  (*reused)->id = ++last_id_;
  (*reused)->destroyed = (*reused)->is_blocking = false;
  return reused->get();
}

// Both default streams are the legacy one here.
CUstream machine::resolve(CUstream stream) {
  const bool is_default =
      stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  if (!is_default) return stream;
  started();
  return current()->legacy;
}

void machine::order_after(CUstream later, CUstream earlier) {
  if (earlier->queue.empty()) return;
  const auto done = std::make_shared<bool>(false);
  earlier->queue.back() = [done, last = std::move(earlier->queue.back())] {
    return *done = last();
  };
  later->queue.emplace_back([done] { return *done; });
}

void machine::enqueue_node(CUstream stream, CUgraphNode_st node) {
  stream = resolve(stream);
  if (stream->capture) {
    stream->capture->last = &stream->capture->nodes.emplace_back(std::move(node));
    return;
  }
  if (stream->is_blocking) order_after(stream, stream->owner->legacy);
  if (stream == stream->owner->legacy) {
    for (const auto& other : streams_) {
      if (other->is_blocking && other->owner == stream->owner) order_after(stream, other.get());
    }
  }
  stream->queue.push_back(std::move(node.work));
  constexpr std::size_t depth = 1024;
  wait_until([&] { return stream->queue.size() < depth; });
}

void machine::call_host(CUstream stream, CUhostFn function, void* data) {
  ++host_functions;
  enqueue(stream, [this, function, data, running = std::shared_future<void>()]() mutable {
    if (!running.valid()) running = std::async(std::launch::async, function, data);
    if (running.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    return --host_functions, true;
  });
}

CUresult machine::copy(void* to, const void* from, std::size_t bytes, CUstream stream,
                       bool read_now) {
  stream = resolve(stream);
  const allocation* const target = find(to, bytes);
  if (target == nullptr && find(from, bytes) == nullptr) return CUDA_ERROR_INVALID_VALUE;
  if (target != nullptr && !target->pinned && target->owner != stream->owner) {
    return CUDA_ERROR_INVALID_CONTEXT;
  }
  std::vector<std::byte> taken;
  if (read_now) {
    // As a real driver does for a pinned source.
    if (find(from, bytes) != nullptr) wait_until([&] { return stream->queue.empty(); });
    taken.assign(static_cast<const std::byte*>(from), static_cast<const std::byte*>(from) + bytes);
  }
  CUgraphNode_st node = copy_node(to, from, bytes);
  if (read_now) node.work = [=] { return std::memcpy(to, taken.data(), bytes), true; };
  enqueue_node(stream, std::move(node));
  if (target == nullptr && !stream->capture) wait_until([&] { return stream->queue.empty(); });
  return CUDA_SUCCESS;
}

bool machine::step() {
  const std::size_t first = random_();
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    auto& queue = streams_[(first + i) % streams_.size()]->queue;
    if (!queue.empty() && queue.front()()) {
      queue.pop_front();
      return true;
    }
  }
  return false;
}

void machine::wait_until(const std::function<bool()>& finished) {
  while (!finished()) {
    if (step()) continue;
    mutex.unlock();
    std::this_thread::yield();
    mutex.lock();
  }
}

void machine::wait_for(CUcontext context) {
  wait_until([&] {
    return std::ranges::all_of(streams_, [&](const auto& stream) {
      return stream->owner != context || stream->queue.empty();
    });
  });
}

void machine::invalidate_captures(CUcontext context) {
  for (const auto& stream : streams_) {
    if (stream->owner == context && stream->capture) stream->capture->invalidated = true;
  }
}

bool machine::is_forbidden() const {
  return capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
         std::ranges::any_of(streams_,
                             [](const auto& stream) { return stream->capture != nullptr; });
}

}  // namespace simulated
