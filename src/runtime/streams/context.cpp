#include "runtime/streams/context.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "runtime/base/immortal.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/streams/devices.hpp"

namespace cbank::runtime {
namespace {

struct known_contexts {
  std::mutex mutex;
  std::vector<std::shared_ptr<context>> all;
  std::unordered_map<std::uint64_t, context_name> roots;  ///< Answers of `root_of`, by id.
};

/// Empty if the thread has no context, or one that was reset.
std::optional<context_name> current_name() {
  // Asking for no context's id would work too, but compute-sanitizer reports every failed call.
  CUcontext current = nullptr;
  driver().cuCtxGetCurrent(&current);
  if (current == nullptr) return std::nullopt;
  unsigned long long id = 0;
  const CUresult status = driver().cuCtxGetId.attempt(current, &id);
  if (status == CUDA_SUCCESS) return context_name{current, id};
  if (status != CUDA_ERROR_INVALID_CONTEXT && status != CUDA_ERROR_CONTEXT_IS_DESTROYED) {
    fail_call(driver().cuCtxGetId.name, status);
  }
  return std::nullopt;
}

context_name name_of(CUcontext handle) {
  unsigned long long id = 0;
  driver().cuCtxGetId(handle, &id);
  return {handle, id};
}

/// Asks a new stream. Asking the legacy one would end any capture of a blocking stream.
bool current_is_green() {
  if (!driver().cuStreamGetGreenCtx) return false;
  CUstream probe = nullptr;
  driver().cuStreamCreate(&probe, unsigned{CU_STREAM_NON_BLOCKING});
  void* green = nullptr;
  const CUresult status = driver().cuStreamGetGreenCtx.attempt(probe, &green);
  driver().cuStreamDestroy(probe);
  if (status != CUDA_SUCCESS) fail_call(driver().cuStreamGetGreenCtx.name, status);
  return green != nullptr;
}

context_name find_root(context_name name) {
  const relaxed_capture relaxed;
  context_scope scope(name.handle);
  if (current_is_green()) {
    CUdevice device = 0;
    CUcontext primary = nullptr;
    driver().cuCtxGetDevice(&device);
    driver().cuDevicePrimaryCtxRetain(&primary, device);
    driver().cuDevicePrimaryCtxRelease(device);  // The green context retains it too.
    name = name_of(primary);
  }
  scope.restore();
  return name;
}

/// The primary context if `name` is a green one, else `name`.
context_name root_of(context_name name) {
  auto& known = immortal<known_contexts>();
  std::unique_lock lock(known.mutex);
  if (const auto root = known.roots.find(name.id); root != known.roots.end()) return root->second;
  lock.unlock();
  const context_name root = find_root(name);
  lock.lock();
  known.roots.emplace(name.id, root);
  return root;
}

std::vector<std::shared_ptr<context>> all_known() {
  auto& known = immortal<known_contexts>();
  const std::scoped_lock lock(known.mutex);
  return known.all;
}

void drop_ended_contexts() {
  auto& known = immortal<known_contexts>();
  for (const auto& state : all_known()) {
    if (!state->has_ended()) continue;
    for (record* constant : catalogue::instance().known()) drop_state(*constant, state->id);
    *state->dropped = true;
    const std::scoped_lock erasing(known.mutex);
    std::erase(known.all, state);
    known.roots.clear();
  }
}

context& find_or_start(context_name root) {
  auto& known = immortal<known_contexts>();
  for (std::shared_ptr<context> fresh;;) {
    {
      const std::scoped_lock lock(known.mutex);
      const auto found = std::ranges::find(known.all, root.id, &context::id);
      if (found != known.all.end()) return **found;
      if (fresh != nullptr) return *known.all.emplace_back(std::move(fresh));
    }
    // A new context is the only way for ended ones to pile up, so this is the time to drop them.
    drop_ended_contexts();
    fresh = std::make_shared<context>(root);
  }
}

}  // namespace

context::context(context_name name)
    : id(name.id),
      handle(name.handle),
      resources(name.handle),
      small_uploads(resources),
      side_marks{resources.take_event(nullptr), resources.take_event(nullptr)} {
  const relaxed_capture relaxed;
  const context_scope scope(handle);
  driver().cuMemHostAlloc(&sentinel_, 1U, unsigned{CU_MEMHOSTALLOC_PORTABLE});
  try {
    sentinel_id_ = buffer_id(unified(sentinel_));
  } catch (...) {
    driver().cuMemFreeHost.attempt(sentinel_);
    throw;
  }
}

// CUDA has no safe test for a dead handle. But it frees a context's allocations with the context,
// so this asks whether the sentinel is still allocated.
bool context::has_ended() const { return buffer_id(unified(sentinel_)) != sentinel_id_; }

void context::close() {
  wait_for_context();
  const relaxed_capture relaxed;
  resources.close();
  for (CUstream made : {stream_.load(), side_stream_.load()}) {
    if (made != nullptr) driver().cuStreamDestroy(made);
  }
  driver().cuMemFreeHost(sentinel_);
}

void context::retain_primary() {
  if (is_retained_.exchange(true)) return;
  CUdevice device = 0;
  CUcontext primary = nullptr;
  driver().cuCtxGetDevice(&device);
  driver().cuDevicePrimaryCtxRetain(&primary, device);
  if (primary != handle) driver().cuDevicePrimaryCtxRelease(device);
}

CUstream context::stream_in(std::atomic<CUstream>& place) const {
  CUstream standing = place.load();
  if (standing != nullptr) return standing;
  const context_scope scope(handle);
  CUstream fresh = nullptr;
  driver().cuStreamCreate(&fresh, unsigned{CU_STREAM_NON_BLOCKING});
  if (place.compare_exchange_strong(standing, fresh)) return fresh;
  driver().cuStreamDestroy(fresh);
  return standing;
}

binding current_binding(int (*select)(int)) {
  std::optional<context_name> name = current_name();
  if (!name) {
    select != nullptr ? select_through(select, -1) : select_device(-1);
    name = current_name();
    if (!name) fail(errc::cuda, "cudaSetDevice left the thread without a context");
  }
  // Ids are unique in a process. That a reset gives the context a new one rests on experiment.
  thread_local binding last{};
  if (last.state == nullptr || last.current.id != name->id) {
    last = {*name, &find_or_start(root_of(*name))};
  }
  return last;
}

std::uint64_t current_context_id() {
  const std::optional<context_name> name = current_name();
  if (!name) return no_context;
  thread_local std::pair<std::uint64_t, std::uint64_t> last{no_context, no_context};
  if (last.first != name->id) last = {name->id, root_of(*name).id};
  return last.second;
}

bool knows_a_context() {
  auto& known = immortal<known_contexts>();
  const std::scoped_lock lock(known.mutex);
  return !known.all.empty();
}

bool is_living(std::uint64_t id) {
  return std::ranges::any_of(
      all_known(), [&](const auto& state) { return state->id == id && !state->has_ended(); });
}

bool runtime_owns(CUdeviceptr address) {
  return std::ranges::any_of(
      all_known(), [&](const auto& state) { return state->owns(address) && !state->has_ended(); });
}

bool is_current(context_name wanted) {
  const std::optional<context_name> name = current_name();
  return name && name->id == wanted.id;
}

bool is_inside(CUcontext other, const context& state) {
  return other == state.handle || root_of(name_of(other)).id == state.id;
}

// cuCtxSynchronize invalidates every capture in the context. CUDA says only that freeing memory may
// wait; that it waits for every stream, and spares captures, rests on experiment.
void wait_for_context() {
  const relaxed_capture relaxed;
  CUdeviceptr byte = 0;
  if (!succeeds_unless(CUDA_ERROR_OUT_OF_MEMORY, driver().cuMemAlloc, &byte, 1U)) {
    driver().cuCtxSynchronize();  // `release` must work on a full device.
    return;
  }
  driver().cuMemFree(byte);
}

void for_each_known_context(const std::function<void(context&)>& work) {
  for (const auto& state : all_known()) {
    if (state->has_ended()) continue;
    context_scope scope(state->handle);
    work(*state);
    scope.restore();
  }
}

void for_each_device(const std::function<void()>& work) {
  // Without a context to go back to, cudart would stay on the last device.
  context_scope scope(current_binding().current.handle);
  int count = 0;
  driver().cuDeviceGetCount(&count);
  for (int device = 0; device < count; ++device) {
    try {
      select_device(device);
      work();
    } catch (failure& caught) {
      caught.cause = text("on device ", device, ", ", caught.cause);
      throw;
    }
  }
  scope.restore();
}

}  // namespace cbank::runtime
