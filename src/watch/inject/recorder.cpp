#include "watch/inject/recorder.hpp"

#include <algorithm>

namespace cbank::watch {

CUstream recorder::explicit_stream(CUstream stream) const {
  if (stream != nullptr) return stream;
  return per_thread_default ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

std::optional<streams::stream> recorder::running(CUstream stream) const {
  stream = explicit_stream(stream);
  if (process.known_streams.capturing(stream)) return std::nullopt;
  return process.known_streams.find(stream, context, thread.thread);
}

void recorder::submit(id stream, operation step) const {
  const id site = step.kernel != 0 || !step.writes.empty() ? process.sites.here() : 0;
  process.emit(events::submit{{thread.thread, stream, site}, std::move(step)});
}

void recorder::launch(CUfunction kernel, CUstream stream) const {
  if (const auto target = running(stream)) {
    submit(target->key, {.kernel = process.known_modules.kernel(kernel, target->context)});
  }
}

void recorder::launch_graph(CUgraphExec graph, CUstream stream) const {
  if (const auto target = running(stream)) {
    process.known_graphs.launch(graph, {thread.thread, target->key});
  }
}

void recorder::submit_writes(action kind, std::span<const transfer> copies, CUstream stream) const {
  for (const transfer& one : copies) check_copy(one);
  const auto target = running(stream);
  if (!target) {
    for (const transfer& one : copies) process.known_graphs.note_source(one);
    return;
  }
  operation step{.kind = kind};
  for (const transfer& one : copies) {
    add_writes(step.writes, one, process.known_modules, source_state::current);
  }
  submit(target->key, std::move(step));
}

void recorder::copy_async(std::span<const transfer> copies, CUstream stream) const {
  submit_writes(action::work, copies, stream);
  // A copy to pageable memory does wait in practice, and programs rely on it.
  if (std::ranges::any_of(copies, [&](const transfer& one) {
        return process.known_modules.at(one.to.address) == nullptr &&
               one.to.kind() == memory::pageable;
      })) {
    wait_for(stream, true);
  }
}

void recorder::copy(const transfer& one) const {
  const memory from = one.from.kind();
  const memory to =
      process.known_modules.at(one.to.address) != nullptr ? memory::device : one.to.kind();
  CUstream stream = nullptr;
  if (from == memory::pageable) wait_for(stream);
  submit_writes(action::work, {&one, 1}, stream);
  if (from == memory::pinned || to == memory::pinned || to == memory::pageable) {
    wait_for(stream);
  } else if (from == memory::managed || to == memory::managed) {
    wait_for(stream, true);
  }
}

void recorder::fill(const transfer& one) const {
  CUstream stream = nullptr;
  submit_writes(action::work, {&one, 1}, stream);
  if (memory_at(one.to.address) == memory::pinned) wait_for(stream);
}

void recorder::mark(action kind, CUevent marker, CUstream stream) const {
  const auto target = running(stream);
  if (!target) return;
  const markers::marker known = process.known_markers.find(marker);
  submit(target->key, {.kind = kind, .marker = known.key});
  if (known.shared) submit(target->key, {.kind = action::handshake});
}

void recorder::handshake(CUstream stream, std::span<const transfer> writes) const {
  submit_writes(action::handshake, writes, stream);
}

void recorder::wait_for(CUstream stream, bool uncertain) const {
  if (const auto target = running(stream)) {
    process.emit(events::host_wait{scope::stream, target->key, uncertain});
  }
}

void recorder::wait_for(CUevent marker) const {
  process.emit(events::host_wait{scope::marker, process.known_markers.find(marker).key});
}

void recorder::wait_for(CUcontext whole, bool uncertain) const {
  if (whole == nullptr) whole = context;
  if (whole == nullptr) return;
  process.emit(events::host_wait{scope::context, process.known_streams.context(whole), uncertain});
}

void recorder::expose(CUmodule module, const char* symbol) const {
  identify(module);
  process.known_modules.expose(module, context, symbol);
}

void recorder::identify(CUmodule module) const {
  if (thread.loaded_cubin) process.known_modules.identify(context, *thread.loaded_cubin, module);
}

}  // namespace cbank::watch
