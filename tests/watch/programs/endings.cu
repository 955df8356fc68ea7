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
