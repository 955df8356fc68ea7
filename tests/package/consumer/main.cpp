#include <cstdio>
#include <vector>

#include "shared.hpp"

namespace {

template <class Where, class Work>
int run(const char* name, Where where, Work work) {
  const std::vector<int> extras{100, 200};
  const app::item item{cbank::ref_to(app::materials, 1), extras.data(), 2};
  cbank::batch(where)
      .set(app::current, cbank::deep_copy(item, where))
      .set(app::offsets, {10, 20, 30})
      .set(app::results, {0, 0})
      .commit();
  work();
  int results[2] = {};
  cbank::get(cbank::slice(app::results, 0, 2), results, where);
  std::printf("%d %d on the %s\n", results[0], results[1], name);
  return results[0] == 214 && results[1] == 60 ? 0 : 1;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
#if CBANK_HAS_CUDA
  int devices = 0;
  if (cudaGetDeviceCount(&devices) == cudaSuccess) {
    return run("GPU", nullptr, [] {
      app::launch_first();
      app::launch_second();
    });
  }
#endif
  return run("CPU", cbank::host, [] {
    cbank::set(app::scale, 7, cbank::host);
    app::first_part();
    app::second_part(cbank::value(app::offsets));
  });
}
