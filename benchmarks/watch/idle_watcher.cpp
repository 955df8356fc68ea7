// Takes the same callbacks from CUPTI as the watcher, and does nothing in them: the least that
// watching those calls can cost.
#include <cstdlib>

#include "watch/inject/watcher.hpp"

namespace {

void CUPTIAPI ignore(void* /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*callback*/,
                     const void* /*data*/) {}

void require(CUptiResult result) {
  if (result != CUPTI_SUCCESS) std::abort();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): CUDA looks for this name.
extern "C" int InitializeInjection() {
  const cbank::watch::watcher model([](const auto&) {}, [](CUpti_CallbackId) { return ""; });
  CUpti_SubscriberHandle subscriber = nullptr;
  require(cuptiSubscribe(&subscriber, ignore, nullptr));
  model.for_each_callback([&](CUpti_CallbackDomain domain, CUpti_CallbackId callback) {
    require(cuptiEnableCallback(1, subscriber, domain, callback));
  });
  return 1;
}
