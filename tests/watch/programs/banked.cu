// Banks used correctly beside ordinary launches, and launches that escape their scope.
#include <cbank/bank.hpp>
#include <cbank/cbank.hpp>

#include <thread>
#include <vector>

#include "scenario.cuh"

SUBJECT(for_each_thread);
SUBJECT(set_once);
SUBJECT(shared_by_all);
SUBJECT(launched_after_scope);
SUBJECT(launched_by_helper);
SUBJECT(given_to_helper);

namespace {

void upload(const subject& c, int value, cudaStream_t stream) {
  const int values[4] = {value, value, value, value};
  OK(cudaMemcpyToSymbolAsync(c.symbol, values, subject_bytes, 0, cudaMemcpyHostToDevice, stream));
}

void work(const bench& t, int number, const cbank::bank* mine) {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const auto steps = [&] {
    upload(set_once_subject, 7, stream);
    for (int step = 0; step < 20; ++step) {
      upload(for_each_thread_subject, (100 * number) + step, stream);
      if (number == 1) upload(set_once_subject, step, stream);
      for (const subject* c : {&for_each_thread_subject, &set_once_subject, &shared_by_all_subject})
        t.launch(*c, stream);
    }
  };
  if (mine == nullptr) return steps();
  const cbank::bank::scope in(*mine);
  steps();
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the test, as it should.
  const bench t;
  const cbank::bank first(for_each_thread, set_once);
  const cbank::bank second(for_each_thread, set_once);
  const cbank::bank third(launched_after_scope, launched_by_helper, given_to_helper);
  upload(shared_by_all_subject, 1, t.a);
  upload(launched_after_scope_subject, 1, t.a);
  upload(launched_by_helper_subject, 1, t.a);
  OK(cudaDeviceSynchronize());
  std::vector<std::thread> threads;
  for (const cbank::bank* mine : {&first, &second, static_cast<const cbank::bank*>(nullptr)}) {
    threads.emplace_back(work, std::cref(t), static_cast<int>(threads.size()) + 1, mine);
  }
  for (std::thread& thread : threads) thread.join();

  {
    const cbank::bank::scope in(third);
    upload(launched_after_scope_subject, 2, t.a);
    upload(launched_by_helper_subject, 2, t.a);
    upload(given_to_helper_subject, 2, t.a);  // The code outside has no value of its own.
    std::thread([&] {
      t.launch(launched_by_helper_subject, t.a);
      t.launch(given_to_helper_subject, t.a);
    }).join();
  }
  t.launch(launched_after_scope_subject, t.a);
  OK(cudaDeviceSynchronize());
  expect("error", "stale-value", "launched_after_scope");
  expect("error", "stale-value", "launched_by_helper");
}
