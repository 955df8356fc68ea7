// A program that takes CUPTI's one subscription before it starts CUDA.
#include <cupti.h>

#include "scenario.cuh"

int main() {
  CUpti_SubscriberHandle subscriber = nullptr;
  OK(cuptiSubscribe(
      &subscriber, [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {}, nullptr));
  OK(cudaFree(nullptr));
}
