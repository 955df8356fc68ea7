// Before and after main, host values work and release is harmless. With --gpu, device calls go to
// CUDA there too, and the program exits while a lease, a deep copy and uploads are outstanding.

#include <cbank/cbank.hpp>

#include <cstdlib>
#include <memory>
#include <vector>

#include "support/gpu.hpp"
#include "support/nanoseconds.cuh"

struct holder {
  const int* value;
};
CBANK_POINTERS(holder, value);

CBANK_CONSTANT(int, level, 1);
CBANK_CONSTANT(holder, held);
CBANK_TABLE(int, entries);
__constant__ int plain;

namespace {

void require(bool right, const char* what) {
  if (right) return;
  std::printf("wrong: %s\n", what);
  std::fflush(stdout);
  std::_Exit(1);
}

/// Returns CBANK_OK, or the kind of the failure.
int set_and_read_back(int value) {
  try {
    cbank::set(level, value);
    require(cbank::get(level) == value, "the device's value");
    return CBANK_OK;
  } catch (const cbank::error& error) {
    std::puts(error.what());
    return static_cast<int>(error.code());
  }
}

int sets_outside_main = 0;

void check_outside_main() noexcept {  // NOLINT(bugprone-exception-escape): it fails the test.
  const int next = cbank::value(level) + 1;
  cbank::set(level, next, cbank::host);
  require(cbank::value(level) == next, "the host value");
  const cudaError_t upload = cudaMemcpyToSymbol(plain, &next, sizeof next);
  const bool cuda_works = upload == cudaSuccess;
  const int status = set_and_read_back(1);
  if (upload == cudaErrorNoDevice || upload == cudaErrorInsufficientDriver ||
      upload == cudaErrorStubLibrary) {
    require(status == CBANK_ERROR_NO_DEVICE, "without a GPU, a set says so");
  } else {
    require((status == CBANK_OK) == cuda_works, "a set works exactly where a plain upload does");
  }
  sets_outside_main += cuda_works ? 1 : 0;
  cbank::release(entries);
}

struct witness {
  ~witness() { check_outside_main(); }
};

const witness early = (check_outside_main(), witness{});
std::unique_ptr<cbank::lease> lease;
cbank::owned_value<holder> copy;

__global__ void spin() {
  for (const long long start = nanoseconds(); nanoseconds() - start < 100'000'000LL * level;) {
  }
}

}  // namespace

int main(int argc, char**) {  // NOLINT(bugprone-exception-escape)
  if (cbank::value(level) != 2) return 1;
  if (argc == 1) return 0;
  if (!has_gpu()) return skipped;
  require(sets_outside_main == 1, "the set before main");
  cbank::preload();
  spin<<<1, 1>>>();
  const int value = 1;
  lease = std::make_unique<cbank::lease>(nullptr, level);
  copy = cbank::deep_copy(holder{&value});
  cbank::batch().set(level, 0).set(held, copy).set(entries, std::vector<int>(100'000)).commit();
  static const witness late;
  return 0;
}
