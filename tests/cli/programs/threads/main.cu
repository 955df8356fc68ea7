// A program whose threads upload and launch. Only some of them can meet.
#include <pthread.h>

#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "../shapes.cuh"

PER_CALL(pair)  // expect: warning not-reentrant pair
STAY void two_threads(int* out) {
  std::thread first(with_pair, 1, out), second(with_pair, 2, out + 1);
  first.join();
  second.join();
}

PER_CALL(looped)  // expect: warning not-reentrant looped
STAY void a_thread_for_each(int count, int* out) {
  std::vector<std::thread> all;
  for (int i = 0; i < count; ++i) all.emplace_back([=] { with_looped(i, out + i); });
  for (std::thread& next : all) next.join();
}

PER_CALL(beside_main)  // expect: warning not-reentrant beside_main
STAY void a_thread_and_its_starter(int value, int* out) {
  std::thread other([=] { with_beside_main(value, out); });
  with_beside_main(value + 1, out + 1);
  other.join();
}

PER_CALL(futures)  // expect: warning not-reentrant futures
STAY void two_futures(int value, int* out) {
  auto first = std::async(std::launch::async, [=] { with_futures(value, out); });
  auto second = std::async(std::launch::async, [=] { with_futures(value + 1, out + 1); });
  first.get();
  second.get();
}

PER_CALL(posix)  // expect: warning not-reentrant posix
static void* posix_worker(void* out) {
  with_posix(*static_cast<int*>(out), static_cast<int*>(out));
  return nullptr;
}
STAY static void start_worker(pthread_t* thread, int* out) {
  pthread_create(thread, nullptr, posix_worker, out);
}
STAY void posix_threads(int count, int* out) {
  pthread_t all[8];
  for (int i = 0; i < count; ++i) start_worker(&all[i], out + i);
  for (int i = 0; i < count; ++i) pthread_join(all[i], nullptr);
}

PER_CALL(team)  // expect: warning not-reentrant team
STAY void a_parallel_loop(int count, int* out) {
#pragma omp parallel for
  for (int i = 0; i < count; ++i) with_team(i, out + i);
}

static std::mutex turn;

PER_CALL(locked)  // expect: note not-reentrant locked
static void in_turn(int value, int* out) {
  const std::lock_guard<std::mutex> held(turn);
  with_locked(value, out);
}
STAY void under_a_lock(int value, int* out) {
  with_locked(value, out);
  std::thread first(in_turn, 1, out), second(in_turn, 2, out + 1);
  first.join();
  second.join();
}

PER_CALL(same_device)  // expect: warning not-reentrant same_device
static void on_the_first_device(int value, int* out) {
  cudaSetDevice(0);
  with_same_device(value, out);
}
STAY void two_on_one_device(int* out) {
  std::thread first(on_the_first_device, 1, out), second(on_the_first_device, 2, out + 1);
  first.join();
  second.join();
}

PER_CALL(by_rank)  // expect: note not-reentrant by_rank
static void in_a_role(int rank, int* out) {
  if (rank == 0) with_by_rank(*out, out);
  ++out[rank];
}
STAY void one_has_the_device(int count, int* out) {
  std::vector<std::thread> all;
  for (int i = 0; i < count; ++i) all.emplace_back(in_a_role, i, out);
  for (std::thread& next : all) next.join();
}

PER_CALL(lazy)  // expect: note not-reentrant lazy
struct service {
  STAY void start_if_needed(int* out) {
    if (is_running) return;
    is_running = true;
    worker = std::thread([=] { with_lazy(*out, out); });
  }
  bool is_running = false;
  std::thread worker;
};
STAY void a_worker_on_demand(int count, int* out) {
  service own;
  for (int i = 0; i < count; ++i) own.start_if_needed(out);
  own.worker.join();
}

PER_CALL(queued)
static std::vector<std::function<void()>> tasks;
static void produce(int value, int* out) {
  const std::lock_guard<std::mutex> held(turn);
  tasks.emplace_back([=] { with_queued(value, out); });
}
STAY void many_ask_and_one_works(int* out) {
  std::thread first(produce, 1, out), second(produce, 2, out + 1);
  first.join();
  second.join();
  for (const auto& task : tasks) task();
}

PER_CALL(serial)
STAY void beside_other_threads(int count, int* out) {
  std::thread first([=] { out[0] = 1; }), second([=] { out[1] = 2; });
  for (int i = 0; i < count; ++i) with_serial(i, out + 2);
  first.join();
  second.join();
}

PER_CALL(lone)
STAY void one_worker(int count, int* out) {
  with_lone(count, out);
  std::thread worker([=] {
    for (int i = 0; i < count; ++i) with_lone(i, out);
  });
  std::thread logger([=] { out[1] = 1; });
  worker.join();
  logger.join();
  with_lone(count + 1, out);
}

PER_CALL(joined)
STAY void one_after_another(int count, int* out) {
  for (int i = 0; i < count; ++i) std::thread(with_joined, i, out).join();
}

PER_CALL(awaited)
STAY void one_future_at_a_time(int count, int* out) {
  for (int i = 0; i < count; ++i) std::async(std::launch::async, with_awaited, i, out).get();
}

PER_CALL(per_device)
STAY void a_thread_for_each_device(int count, int* out) {
  std::vector<std::thread> all;
  for (int i = 0; i < count; ++i) {
    all.emplace_back([=] {
      cudaSetDevice(i);
      with_per_device(i, out + i);
    });
  }
  for (std::thread& next : all) next.join();
}

PER_CALL(single)
PER_CALL(master)
STAY void one_of_a_team(int count, int* out) {
#pragma omp parallel
  for (int i = 0; i < count; ++i) {
#pragma omp single
    with_single(i, out);
  }
#pragma omp parallel
  {
#pragma omp master
    with_master(count, out);
  }
}

CONSTANT(before_threads)
STAY void set_and_then_share(int value, int* out) {
  UPLOAD(before_threads, value);
  const auto work = [=] { LAUNCH(before_threads, out); };
  std::thread first(work), second(work);
  first.join();
  second.join();
}

static __constant__ int slots[2];
static __global__ void read_slot(int slot, int* out) { *out = slots[slot]; }
static void in_a_slot(int slot, int* out) {
  cudaMemcpyToSymbol(slots, out, sizeof(int), slot * sizeof(int));
  read_slot<<<1, 1>>>(slot, out);
}
STAY void a_slot_for_each(int* out) {
  std::thread first(in_a_slot, 0, out), second(in_a_slot, 1, out + 1);
  first.join();
  second.join();
}

int main(int count, char** words) {
  int* const out = reinterpret_cast<int*>(words);
  two_threads(out);
  a_thread_for_each(count, out);
  a_thread_and_its_starter(count, out);
  two_futures(count, out);
  posix_threads(count, out);
  a_parallel_loop(count, out);
  under_a_lock(count, out);
  two_on_one_device(out);
  one_has_the_device(count, out);
  a_worker_on_demand(count, out);
  many_ask_and_one_works(out);
  beside_other_threads(count, out);
  one_worker(count, out);
  one_after_another(count, out);
  one_future_at_a_time(count, out);
  a_thread_for_each_device(count, out);
  one_of_a_team(count, out);
  set_and_then_share(count, out);
  a_slot_for_each(out);
}
