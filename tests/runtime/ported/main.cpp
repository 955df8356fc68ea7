#include "support/gpu.hpp"

void run_case();

int main() {
  if (!has_gpu()) return skipped;
  run_case();
}
