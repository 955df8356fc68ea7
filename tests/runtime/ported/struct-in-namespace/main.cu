#include "kiln.cuh"

void run_case() {
  cbank::set(kiln::config::active, {100, 8, 900});
  std::printf("temperature=%d\n", temperature_at(30));
}
