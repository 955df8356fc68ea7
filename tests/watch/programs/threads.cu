// Threads that start CUDA, make streams and capture graphs all at once, and share one constant by
// handing an event on under a mutex. It is correct, and must neither hang nor draw a finding.
#include <mutex>
#include <thread>
#include <vector>

#include "scenario.cuh"

SUBJECT(handed_on);

int main() {
  std::mutex turn;
  cudaEvent_t last_reader = nullptr;
  const auto work = [&](int number) {
    const std::vector<int> values(4, number);
    int* out = nullptr;
    OK(cudaMalloc(&out, sizeof(int)));
    for (int round = 0; round < 300; ++round) {
      cudaStream_t stream = nullptr;
      cudaGraph_t graph = nullptr;
      OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
      OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
      read_handed_on<<<1, 1, 0, stream>>>(out);
      OK(cudaStreamEndCapture(stream, &graph));
      cudaGraphExec_t exec = instantiate(graph);
      {
        const std::lock_guard<std::mutex> held(turn);
        if (last_reader == nullptr) OK(cudaEventCreate(&last_reader));
        OK(cudaStreamWaitEvent(stream, last_reader));
        OK(cudaMemcpyToSymbolAsync(handed_on, values.data(), subject_bytes, 0,
                                   cudaMemcpyHostToDevice, stream));
        OK(cudaGraphLaunch(exec, stream));
        OK(cudaEventRecord(last_reader, stream));
      }
      int sum = 0;
      OK(cudaStreamSynchronize(stream));
      OK(cudaMemcpyAsync(&sum, out, sizeof sum, cudaMemcpyDeviceToHost, stream));
      OK(cudaStreamSynchronize(stream));
      OK(sum != 4 * number);
      OK(cudaGraphExecDestroy(exec));
      OK(cudaGraphDestroy(graph));
      OK(cudaStreamDestroy(stream));
    }
  };
  std::vector<std::thread> threads;
  for (int number = 1; number <= 8; ++number) threads.emplace_back(work, number);
  for (std::thread& thread : threads) thread.join();
}
