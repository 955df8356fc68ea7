// Code that races, and that one line of CBANK_ISOLATE cures: it must draw no finding.
#include <cbank/bank.hpp>

#include <thread>
#include <vector>

#include "scenario.cuh"

SUBJECT(each_call);
SUBJECT(some_calls);
SUBJECT(set_once);

CBANK_ISOLATE("*_call*");

namespace {

void upload(const subject& to, int value, cudaStream_t stream) {
  const int values[4] = {value, value, value, value};
  OK(cudaMemcpyToSymbolAsync(to.symbol, values, subject_bytes, 0, cudaMemcpyHostToDevice, stream));
}

void work(const bench& t, int number) {
  cudaStream_t streams[2] = {};
  for (cudaStream_t& made : streams) OK(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking));
  for (int step = 0; step < 200; ++step) {
    cudaStream_t stream = streams[step / 3 % 2];
    upload(each_call_subject, (1000 * number) + step, stream);
    t.launch(each_call_subject, stream);
    t.launch(set_once_subject, stream);
    if (step % 7 != number) continue;
    upload(some_calls_subject, (1000 * number) + step, stream);
    t.launch(some_calls_subject, stream);
    OK(cudaStreamSynchronize(stream));
  }
}

}  // namespace

int main() {
  const bench t;
  upload(set_once_subject, 1, t.a);
  OK(cudaDeviceSynchronize());
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int number = 0; number < 4; ++number) threads.emplace_back(work, std::cref(t), number);
  for (std::thread& thread : threads) thread.join();
  OK(cudaDeviceSynchronize());
}
