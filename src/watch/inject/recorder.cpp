// Launches, events, waits and lifetimes. Copies are in recorded_copies.cpp.
#include "watch/inject/recorder.hpp"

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
  process.emit(events::submit{{thread.thread, stream}, std::move(step)});
}

void recorder::launch(CUfunction kernel, CUstream stream, kernel_arguments given) const {
  const auto target = running(stream);
  const modules::kernel_facts& facts =
      process.known_modules.kernel(kernel, target ? target->context : context);
  if (!target) {
    if (!facts.uses_variables) return;
    process.captured.note_kernel(explicit_stream(stream), facts, process.sites.here(),
                                 thread.capture);
    process.emit(events::capture{facts.key, thread.thread});
    return;
  }
  origin from{thread.thread, target->key};
  operation step{.kernel = facts.key, .writes = process.arguments.read(facts, given, from)};
  if (facts.uses_variables || !step.writes.empty()) from.site = process.sites.here();
  process.emit(events::submit{from, std::move(step)});
}

// Launch-completion and programmatic events can fire while the kernel runs, so they are recorded
// before it. But a kernel that waits for a programmatic event usually goes on to wait for this
// kernel's end.
void recorder::launch(CUfunction kernel, const CUlaunchConfig& config,
                      kernel_arguments given) const {
  const std::span attributes(config.attrs, config.numAttrs);
  for (const CUlaunchAttribute& attribute : attributes) {
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT) {
      mark(action::record, attribute.value.launchCompletionEvent.event, config.hStream);
    } else if (attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT) {
      mark(action::record, attribute.value.programmaticEvent.event, config.hStream);
    }
  }
  launch(kernel, config.hStream, given);
  for (const CUlaunchAttribute& attribute : attributes) {
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT)
      mark(action::extend, attribute.value.programmaticEvent.event, config.hStream);
  }
}

void recorder::launch_graph(CUgraphExec graph, CUstream stream) const {
  if (const auto target = running(stream)) {
    process.known_graphs.launch(graph, {thread.thread, target->key});
  }
}

void recorder::mark(action kind, CUevent marker, CUstream stream) const {
  const auto target = running(stream);
  if (!target) return;
  const markers::marker known =
      marker != nullptr ? process.known_markers.find(marker) : markers::marker{};
  submit(target->key, {.kind = kind, .marker = known.key});
  if (known.shared) submit(target->key, {.kind = action::handshake});
}

void recorder::begin_wait(scope on, id target) const {
  process.waits.begin({thread.thread, on, target});
  thread.waiting = true;
}

void recorder::begin_wait(CUstream stream) const {
  // Without a context, a call on a default stream is about to fail.
  if (context == nullptr) return;
  if (const auto target = running(stream)) begin_wait(scope::stream, target->key);
}

void recorder::begin_wait(CUevent marker) const {
  begin_wait(scope::marker, process.known_markers.find(marker).key);
}

void recorder::begin_wait(CUcontext waited) const {
  if (waited == nullptr) waited = context;
  if (waited != nullptr) begin_wait(scope::context, process.known_streams.context(waited));
}

void recorder::report_wait(scope on, id target, bool uncertain) const {
  process.queued.check();
  process.emit(events::host_wait{on, target, uncertain,
                                 process.waits.is_reported(thread.thread) ? thread.thread : 0});
}

void recorder::wait_for(CUstream stream, bool uncertain) const {
  if (const auto target = running(stream)) report_wait(scope::stream, target->key, uncertain);
}

void recorder::wait_for(CUevent marker) const {
  report_wait(scope::marker, process.known_markers.find(marker).key, false);
}

void recorder::wait_for(CUcontext waited, bool uncertain) const {
  if (waited == nullptr) waited = context;
  if (waited != nullptr)
    report_wait(scope::context, process.known_streams.context(waited), uncertain);
}

void recorder::release(std::uint64_t address, std::uint64_t most) const {
  if (const id allocation = process.memory.release(address, most)) {
    process.emit(events::allocation_end{{.thread = thread.thread, .site = process.sites.here()},
                                        allocation});
  }
}

void recorder::release_async(std::uint64_t address, CUstream stream) const {
  if (!process.known_streams.capturing(explicit_stream(stream))) release(address);
}

void recorder::expose(CUmodule module, const char* symbol) const {
  identify(module);
  process.known_modules.expose(module, context, symbol);
}

void recorder::identify(CUmodule module) const {
  if (thread.loaded_cubin) process.known_modules.identify(context, *thread.loaded_cubin, module);
}

}  // namespace cbank::watch
