// The host side of the library that tests load.

#include "owners/subject.hpp"

namespace subject {
namespace {

cbank::bank make_bank() { return cbank::bank(first().gain); }

void set_gain(int value) { upload(first().gain, value); }

/// With a hundred times `pitch`.
int gain_seen() {
  void* memory = nullptr;
  cudaMallocHost(&memory, sizeof(reading));
  *static_cast<reading*>(memory) = {};
  launch_look(first(), static_cast<reading*>(memory), nullptr);
  cudaDeviceSynchronize();
  const reading now = *static_cast<reading*>(memory);
  cudaFreeHost(memory);
  return now.gain + 100 * now.pitch;
}

}  // namespace
}  // namespace subject

extern "C" __attribute__((visibility("default"))) const subject::library_api* subject_library() {
  using namespace subject;
  static const library_api api{first(), make_bank, set_gain, gain_seen};
  return &api;
}
