// Runs that must not pass as clean: a fault, a detached CUPTI, and a child that cannot connect.
#include <cupti.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <string_view>
#include <thread>

#include "scenario.cuh"

SUBJECT(innocent);

__global__ void stop() { __trap(); }

/// Each ends with an error, and must not be taken to go on.
static void fail_two_captures(cudaStream_t captured, cudaStream_t forked) {
  cudaGraph_t graph = nullptr;
  OK(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
  OK(cudaStreamQuery(captured) == cudaSuccess);
  OK(cudaStreamEndCapture(captured, &graph) != cudaErrorStreamCaptureInvalidated);

  cudaEvent_t fork = nullptr;
  OK(cudaEventCreate(&fork));
  OK(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
  OK(cudaEventRecord(fork, captured));
  OK(cudaStreamWaitEvent(forked, fork));
  stop<<<1, 1, 0, forked>>>();
  OK(cudaStreamEndCapture(captured, &graph) != cudaErrorStreamCaptureUnjoined);
}

int main(int argc, char** argv) {
  const std::string_view ending = argc > 1 ? argv[1] : "";
  const bench t;
  t.upload(innocent_subject, t.a);
  t.launch(innocent_subject, t.a);
  if (ending == "illegal-address") {
    read_innocent<<<1, 1, 0, t.a>>>(nullptr);
    OK(cudaDeviceSynchronize() != cudaErrorIllegalAddress);
    // This fails as well, and is no second finding.
    cudaMemcpyToSymbol(innocent, t.pageable, subject_bytes);
    expect("error", "device-fault", "-");
  } else if (ending == "unnoticed-trap") {
    fail_two_captures(t.a, t.b);
    stop<<<1, 1, 0, t.a>>>();
    std::this_thread::sleep_for(std::chrono::seconds(2));
    expect("error", "device-fault", "-");
  } else if (ending == "finalize") {
    OK(cudaDeviceSynchronize());
    OK(cuptiFinalize());
    t.launch(innocent_subject, t.b);
  } else if (ending == "lost-child") {
    std::error_code failed;
    const char* directory = std::getenv("CBANK_WATCH_DIRECTORY");
    if (directory != nullptr) std::filesystem::remove_all(directory, failed);
    const pid_t child = fork();
    if (child == 0) OK(execl(argv[0], argv[0], nullptr));
    OK(waitpid(child, nullptr, 0) != child);
  }
}
