// The library that CUDA loads, through CUDA_INJECTION64_PATH, into each watched process.
#include <pthread.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "watch/events/channel.hpp"
#include "watch/inject/watcher.hpp"

namespace cbank::watch {
namespace {

// Nothing here has a destructor: CUDA is still called while a process exits.
std::atomic<bool> watching = false;
watcher* the_watcher = nullptr;
pthread_key_t thread_end_key;
thread_local thread_state this_thread;

/// Keeps exceptions, and changes to errno, from the program.
template <class Step>
void guarded(const Step& step) noexcept {
  if (!watching.load(std::memory_order_relaxed)) return;
  const int saved = errno;
  try {
    step();
  } catch (const std::exception& error) {
    watching = false;
    the_watcher->fail(std::string("it could not be watched: ") + error.what());
  }
  errno = saved;
}

void CUPTIAPI on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId callback,
                          const void* data) {
  guarded([&] {
    thread_state& thread = this_thread;
    if (thread.thread == 0) ::pthread_setspecific(thread_end_key, &thread);
    the_watcher->on_callback(domain, callback, data, thread);
  });
}

void on_thread_end(void* thread) {
  guarded([&] { the_watcher->on_thread_end(*static_cast<const thread_state*>(thread)); });
}

void require(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw std::runtime_error(
        "CUPTI already has another subscriber, such as a profiler or a debugger");
  }
  const char* name = "an unknown error";
  cuptiGetResultString(result, &name);
  throw std::runtime_error(std::string("CUPTI gave ") + name);
}

std::string_view name_of_call(CUpti_CallbackId callback) {
  const char* name = nullptr;
  const CUptiResult result = cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, callback, &name);
  return result == CUPTI_SUCCESS && name != nullptr ? name : "";
}

void start(const char* directory) {
  auto* channel = new channel_writer(directory);
  channel->send(events::process_begin{program_invocation_short_name});
  the_watcher = new watcher(
      [channel](const event& next) {
        if (!channel->send(next)) watching = false;
      },
      name_of_call);
  // A program that uses CUPTI must not inherit the error for an id that was not in use.
  cuptiGetLastError();
  watching = true;
  guarded([] {
    if (::pthread_key_create(&thread_end_key, on_thread_end) != 0) {
      throw std::runtime_error("no thread-specific key is left");
    }
    // A forked child can use neither this process's CUDA state nor its channel.
    ::pthread_atfork(nullptr, nullptr, [] { watching = false; });
    CUpti_SubscriberHandle subscriber = nullptr;
    require(cuptiSubscribe(&subscriber, on_callback, nullptr));
    the_watcher->for_each_callback([&](CUpti_CallbackDomain domain, CUpti_CallbackId callback) {
      require(cuptiEnableCallback(1, subscriber, domain, callback));
    });
    std::atexit([] { guarded([] { the_watcher->on_exit(this_thread); }); });
  });
}

}  // namespace
}  // namespace cbank::watch

// NOLINTNEXTLINE(readability-identifier-naming): CUDA looks for this name.
extern "C" int InitializeInjection() {
  const char* directory = std::getenv(cbank::watch::channel_variable);
  if (directory == nullptr || cbank::watch::the_watcher != nullptr) return 1;
  try {
    cbank::watch::start(directory);
  } catch (const std::exception& error) {
    const std::string message =
        std::string(program_invocation_short_name) + " was not watched: " + error.what();
    if (!cbank::watch::report_loss(directory, message))
      std::fprintf(stderr, "cbank: %s\n", message.c_str());
  }
  return 1;
}

/// For `cbank run`, after it has watched nothing: why CUDA cannot start here, or "".
extern "C" const char* cbank_watch_obstacle() {
  const CUresult result = cuInit(0);
  if (result == CUDA_SUCCESS) return "";
  const char* name = nullptr;
  cuGetErrorName(result, &name);
  static std::string text;
  text = std::string("no GPU can be used (") + (name != nullptr ? name : "unknown error") + ")";
  return text.c_str();
}
