#pragma once

namespace sweep {
class Filter {
 public:
  Filter(int length, float weight);
  float apply();  // Gives one pixel of a filtered image of ones.

 private:
  void* stream_;
  int length_;
  float *taps_, *in_, *out_;
};
}  // namespace sweep
