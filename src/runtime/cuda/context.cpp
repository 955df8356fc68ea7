#include "runtime/cuda/context.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "runtime/base/immortal.hpp"
#include "runtime/base/process.hpp"
#include "runtime/cuda/library_pins.hpp"
#include "runtime/links/block.hpp"
#include "runtime/registry/registry.hpp"

namespace cbank::runtime::cuda {
namespace {

struct known_contexts {
  std::mutex mutex;
  std::vector<std::shared_ptr<context>> all;
};

/// Zero for memory that CUDA does not know. An id is never given to a second allocation.
std::uint64_t buffer_id(const void* address) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_BUFFER_ID;
  unsigned long long id = 0;
  void* answer = &id;
  driver().pointer_attributes(1U, &attribute, &answer, unified(address));
  return id;
}

/// Empty if the thread has no context, or one that was reset.
std::optional<std::uint64_t> current_id() {
  // Asking for no context's id would work too, but compute-sanitizer reports every failed call.
  CUcontext current = nullptr;
  driver().get_context(&current);
  if (current == nullptr) return std::nullopt;
  unsigned long long id = 0;
  const CUresult status = driver().context_id.attempt(current, &id);
  if (status == CUDA_SUCCESS) return id;
  if (status != CUDA_ERROR_INVALID_CONTEXT && status != CUDA_ERROR_CONTEXT_IS_DESTROYED) {
    fail_call(driver().context_id.name, status);
  }
  return std::nullopt;
}

/// Goes through the program's own cudart, so that it stays the owner of the primary context.
void select_device(int device) {
  for (;;) {
    const cbank_module* const module = registry::instance().first_module();
    if (module == nullptr) {
      fail(errc::no_code,
           "no CUDA context is current, and no loaded .cu file declares a cbank constant");
    }
    const library_pins pins({module});
    if (module != registry::instance().first_module()) continue;
    const relaxed_capture relaxed;
    if (const int status = module->select_device(device)) fail_call("cudaSetDevice", status);
    return;
  }
}

void forget(const context& ended) {
  for (record* constant : registry::instance().known()) drop_state(*constant, ended.id);
  block::forget(ended.id);
}

context& find_or_start(std::uint64_t id) {
  auto& known = immortal<known_contexts>();
  const std::scoped_lock lock(known.mutex);
  const auto found = std::ranges::find(known.all, id, &context::id);
  if (found != known.all.end()) return **found;
  // A new context is the only way for ended ones to pile up, so this is the time to drop them.
  for (auto one = known.all.begin(); one != known.all.end();) {
    if ((*one)->has_ended()) {
      forget(**one);
      one = known.all.erase(one);
    } else {
      ++one;
    }
  }
  return *known.all.emplace_back(std::make_shared<context>(id));
}

}  // namespace

context::context(std::uint64_t context_id) : id(context_id) {
  const relaxed_capture relaxed;
  driver().get_context(&handle);
  driver().allocate_pinned(&sentinel_, 1U, unsigned{CU_MEMHOSTALLOC_PORTABLE});
  try {
    sentinel_id_ = buffer_id(sentinel_);
  } catch (...) {
    driver().free_pinned.attempt(sentinel_);
    throw;
  }
}

// CUDA frees a context's allocations with it, and has no other safe test for a dead handle.
bool context::has_ended() const { return buffer_id(sentinel_) != sentinel_id_; }

CUstream context::own_stream() {
  const std::scoped_lock lock(stream_mutex_);
  if (stream_ == nullptr) driver().create_stream(&stream_, unsigned{CU_STREAM_NON_BLOCKING});
  return stream_;
}

context& current_context() {
  require_inside_main();
  std::optional<std::uint64_t> id = current_id();
  if (!id) {
    select_device(-1);
    id = current_id();
    if (!id) fail(errc::cuda, "cudaSetDevice left the thread without a context");
  }
  // Ids are unique in a process. That a reset gives the context a new one rests on experiment.
  thread_local std::uint64_t last_id = 0;
  thread_local context* last = nullptr;
  if (last == nullptr || last_id != *id) {
    last = &find_or_start(*id);
    last_id = *id;
  }
  return *last;
}

bool is_current(const context& one) { return current_id() == one.id; }

void for_each_device(const std::function<void()>& work) {
  // Without a context to go back to, cudart would stay on the last device.
  current_context();
  context_scope scope;
  int count = 0;
  driver().device_count(&count);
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

}  // namespace cbank::runtime::cuda
