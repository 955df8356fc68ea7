// How time and memory grow with the job.

#include <cbank/cbank.hpp>

#include "common/cuda.hpp"
#include "results.hpp"

namespace bench {
namespace {

using example::check;

struct cell {
  std::size_t value;
  const cell* next;
};
CBANK_POINTERS(cell, next);
CBANK_TABLE(cell, cells);
CBANK_TABLE(int, numbers);

/// A table whose entries each lead to a deep copy of their own.
template <class Where>
void fill(std::size_t count, bool one_by_one, Where where) {
  std::vector<cell> all(count);
  std::vector<cbank::owned_value<cell>> owners(count);
  cbank::set(cells, all, where);
  for (std::size_t i = 0; i < count; ++i) {
    const cell leaf{i, nullptr};
    owners[i] = cbank::deep_copy(cell{i, &leaf}, where);
    all[i] = owners[i];
    if (one_by_one) cbank::set(cbank::slice(cells, i, 1), owners[i], where);
  }
  if (!one_by_one) cbank::set(cells, all, where);
  cell last{};
  cbank::get(cbank::slice(cells, count - 1, 1), cbank::span(&last, 1), where);
  require(last.next == all.back().next, "a table of deep copies");
  cbank::release(cells, where);
}

void chain(std::size_t count, cudaStream_t on) {
  cbank::owned_value<cell> list;
  for (std::size_t i = 0; i < count; ++i) {
    const cell fresh{i, i == 0 ? nullptr : list[0].next};
    list = cbank::deep_copy(cell{0, &fresh}, on);
  }
  check(cudaStreamSynchronize(on));
  cell top{};
  check(cudaMemcpy(&top, list[0].next, sizeof top, cudaMemcpyDeviceToHost));
  require(top.value == count - 1, "a chain of deep copies");
  list = {};
  cbank::release(cells, on);  // This collects the chain.
}

void tenfold(const char* work, const std::function<void(std::size_t)>& job) {
  const auto of = [&](const char* name, std::size_t count) {
    return variant{name, [&job, count] { return microseconds([&] { job(count); }) / 1000; }};
  };
  compare(std::string("Growth: ") + work, "ms", {of("2,000", 2000), of("20,000", 20'000)});
}

double free_mebibytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return static_cast<double>(free) / (1 << 20);
}

/// The device memory that a table holds after `steps` equal steps to its final size.
variant reserved(const char* name, std::size_t steps) {
  return {name, [steps] {
            const double before = free_mebibytes();
            for (std::size_t step = 1; step <= steps; ++step) {
              cbank::reserve(numbers, 4'096'000 / steps * step);
            }
            const double held = before - free_mebibytes();
            cbank::release(numbers);
            return held;
          }};
}

}  // namespace

void growth() {
  const example::stream created = example::make_stream();
  cudaStream_t on = created.get();
  tenfold("deep copies, set entry by entry", [=](std::size_t n) { fill(n, true, on); });
  tenfold("deep copies, set as one table", [=](std::size_t n) { fill(n, false, on); });
  tenfold("a chain of deep copies", [=](std::size_t n) { chain(n, on); });
  tenfold("host deep copies, set entry by entry",
          [](std::size_t n) { fill(n, true, cbank::host); });
  tenfold("host deep copies, set as one table", [](std::size_t n) { fill(n, false, cbank::host); });
  compare("Memory held by a table of 15.6 MiB", "MiB",
          {reserved("one reserve", 1), reserved("1,000 growing reserves", 1000)});
}

}  // namespace bench
