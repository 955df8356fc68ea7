#pragma once

namespace spots {
class Detector {
 public:
  explicit Detector(int spacing);
  unsigned detect();
  static constexpr int pixels = 1 << 20;

 private:
  void* stream_;
  int spacing_, *places_;
};
}  // namespace spots
