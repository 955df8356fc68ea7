#include "watch/inject/watcher.hpp"

#include "binary/device/cubin.hpp"

namespace cbank::watch {
namespace {

/// The errors that end a context. Both APIs give them the same numbers.
bool is_fault(int result) {
  switch (result) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK: return true;
    default: return false;
  }
}

}  // namespace

watcher::watcher(emitter emit, const call_namer& name_of) : process_(std::move(emit)) {
  add_stream_calls(table_);
  add_copy_calls(table_);
  add_graph_calls(table_);
  add_memory_calls(table_);
  add_module_calls(table_);
  add_newer_calls(table_, name_of);
  table_.driver[CUPTI_DRIVER_TRACE_CBID_cuDeviceGetCount].on_success =
      [](const recorder& r, const void*) { r.thread.got_callback = true; };
  // A reset clears a context's fault, so look for one first.
  for (const auto callback : {CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset,
                              CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset_v2,
                              CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2}) {
    table_.driver[callback].on_entry = [this](const recorder&, const void*) { look_for_faults(); };
  }
}

void watcher::for_each_callback(
    const std::function<void(CUpti_CallbackDomain, CUpti_CallbackId)>& enable) const {
  const auto enable_all = [&](CUpti_CallbackDomain domain, const auto& calls) {
    for (CUpti_CallbackId callback = 0; callback < calls.size(); ++callback) {
      if (!calls[callback].empty()) enable(domain, callback);
    }
  };
  enable_all(CUPTI_CB_DOMAIN_DRIVER_API, table_.driver);
  enable_all(CUPTI_CB_DOMAIN_RUNTIME_API, table_.runtime);
  for (const CUpti_CallbackId callback :
       {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
        CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING}) {
    enable(CUPTI_CB_DOMAIN_RESOURCE, callback);
  }
}

void watcher::on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId callback, const void* data,
                          thread_state& thread) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    on_resource(callback, *static_cast<const CUpti_ResourceData*>(data), thread);
  } else if (!thread.asking_driver) {
    const auto& calls = domain == CUPTI_CB_DOMAIN_DRIVER_API ? table_.driver : table_.runtime;
    on_call(calls.at(callback), *static_cast<const CUpti_CallbackData*>(data), thread);
  }
}

void watcher::on_call(const call_handlers& handlers, const CUpti_CallbackData& data,
                      thread_state& thread) {
  const bool entering = data.callbackSite == CUPTI_API_ENTER;
  if (entering) thread.loaded_cubin.reset();
  // The results of both APIs are enumerations in which 0 is success.
  const int result = entering ? 0 : *static_cast<const int*>(data.functionReturnValue);
  const call_handlers::handler& on_exit = result == 0 ? handlers.on_success : handlers.on_failure;
  const call_handlers::handler& handle = entering ? handlers.on_entry : on_exit;
  const bool ends_wait = !entering && thread.waiting;
  if (!handle && !ends_wait && !is_fault(result)) return;

  const std::scoped_lock lock(mutex_);
  if (thread.thread == 0) thread.thread = ++last_thread_;
  process_.waits.interrupt(thread.thread);
  apply_deferred();
  note_result(result, data.context);
  thread.asking_driver = true;
  // Once a kernel has faulted every call fails, and that is no fault of the call.
  if (handle && !is_fault(result)) {
    handle({process_, thread, data.context, data.functionName, result, handlers.per_thread_default},
           data.functionParams);
  }
  thread.asking_driver = false;
  if (ends_wait) process_.waits.end(thread.thread);
  thread.waiting &= !ends_wait;
}

void watcher::note_result(int result, CUcontext context) {
  if (!is_fault(result)) return;
  const id key = process_.known_streams.context(context);
  if (faulted_.insert(key).second)
    process_.emit(events::device_fault{key, driver_error_name(result)});
}

// cuStreamQuery does not block, and returns a fault from any stream of the context. But querying
// the legacy stream would invalidate a capture.
void watcher::look_for_faults() {
  if (process_.known_streams.any_capture()) return;
  for (auto [context, key] : process_.known_streams.contexts()) {
    CUcontext popped = nullptr;
    if (cuCtxPushCurrent(context) != CUDA_SUCCESS) continue;
    note_result(cuStreamQuery(CU_STREAM_LEGACY), context);
    cuCtxPopCurrent(&popped);
  }
}

// CUPTI gives no notice when the program detaches it with cuptiFinalize. It only falls silent.
void watcher::on_exit(thread_state& thread) {
  int devices = 0;
  thread.got_callback = false;
  if (cuDeviceGetCount(&devices) != CUDA_SUCCESS) return;
  if (!thread.got_callback) {
    return fail(
        "it was not watched to its end: CUPTI was detached, as a profiler does with cuptiFinalize");
  }
  const std::scoped_lock lock(mutex_);
  process_.waits.interrupt(thread.thread);
  apply_deferred();
  thread.asking_driver = true;
  look_for_faults();
  thread.asking_driver = false;
}

void watcher::on_resource(CUpti_CallbackId callback, const CUpti_ResourceData& data,
                          thread_state& thread) {
  CUcontext context = data.context;
  if (callback == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    defer([this, context] {
      process_.known_modules.end_context(context);
      process_.known_streams.end_context(context);
      process_.memory.forget_all();
    });
    return;
  }
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
  const std::uint32_t number = module.moduleId;
  if (callback == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
    defer([this, context, number] { process_.known_modules.unload(context, number); });
    return;
  }
  thread.loaded_cubin = number;
  try {
    binary::image code = binary::read_cubin(binary::as_bytes({module.pCubin, module.cubinSize}));
    defer([this, cubin = loaded_cubin{context, number, std::move(code)}]() mutable {
      if (!cubin.code.code_read) {
        process_.emit(events::blind_spot{"the machine code of this GPU"});
      }
      process_.mapped.refresh();
      process_.known_modules.load(std::move(cubin));
    });
  } catch (const binary::input_error& error) {
    defer([this, why = std::string(error.what())] {
      process_.emit(events::blind_spot{"a module that it could not read (" + why + ")"});
    });
  }
}

void watcher::defer(std::function<void()> change) {
  const std::scoped_lock lock(deferred_mutex_);
  deferred_.push_back(std::move(change));
  has_deferred_ = true;
}

void watcher::apply_deferred() {
  if (!has_deferred_) return;
  std::vector<std::function<void()>> changes;
  {
    const std::scoped_lock lock(deferred_mutex_);
    changes.swap(deferred_);
    has_deferred_ = false;
  }
  for (const auto& change : changes) change();
}

void watcher::on_thread_end(const thread_state& thread) {
  if (thread.thread == 0) return;
  const std::scoped_lock lock(mutex_);
  process_.waits.interrupt(thread.thread);
  process_.known_streams.end_thread(thread.thread);
  process_.emit(events::thread_end{thread.thread});
}

void watcher::fail(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  process_.emit(events::failure{message});
}

}  // namespace cbank::watch
