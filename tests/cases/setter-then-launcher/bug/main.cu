#include <atomic>
#include <cstdio>
#include <thread>
extern "C" void set_spacing(int value);
extern "C" void measure(int cells, int* length);

int main() {
  int lengths[2], *device;
  cudaMalloc(&device, sizeof lengths);
  std::atomic<int> turn{0};  // fixes one of the orders that two free threads can take
  auto work = [&](int me, int spacing) {
    while (turn != me) {
    }
    set_spacing(spacing);
    ++turn;
    while (turn != 2) {
    }
    measure(10, device + me);
  };
  std::thread coarse(work, 0, 8), fine(work, 1, 2);
  coarse.join();
  fine.join();
  cudaMemcpy(lengths, device, sizeof lengths, cudaMemcpyDeviceToHost);
  printf("coarse=%d fine=%d\n", lengths[0], lengths[1]);
}
