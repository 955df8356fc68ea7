// The time of one update of every copy plus one launch, in a long run of them on one stream.

#include <cbank/cbank.hpp>

#include <cstdio>
#include <map>

#include "common/cuda.hpp"
#include "copies.hpp"
#include "results.hpp"

#define EIGHT(each, n) \
  each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define THIRTY_TWO(each) EIGHT(each, a) EIGHT(each, b) EIGHT(each, c) EIGHT(each, d)

namespace bench {
namespace {

using example::check;

#define DECLARE(name)            \
  __constant__ int plain_##name; \
  CBANK_CONSTANT(int, name);
THIRTY_TWO(DECLARE)

__global__ void scalars_kernel(int* out) {
  if (out == nullptr) return;
#define ADD(name) out[0] += plain_##name, out[1] += (name);
  THIRTY_TWO(ADD)
}

std::map<std::string, std::vector<file>>& groups() {
  static std::map<std::string, std::vector<file>> all;
  return all;
}

/// `step(i)` updates to the value `i` and launches.
template <class Step>
variant repeated(const char* name, int steps, cudaStream_t on, Step step) {
  return {name, [=] {
            return microseconds([&] {
                     for (int i = 1; i <= steps; ++i) step(i);
                     check(cudaStreamSynchronize(on));
                   }) /
                   steps;
          }};
}

/// By hand, the best is to upload in the files that read. `blindly` uploads in all.
template <class Value>
void update_files(const std::string& work, const std::string& group, bool blindly, cudaStream_t on,
                  void (*file::*plain)(const Value&, cudaStream_t),
                  void (*file::*banked)(const Value&, cudaStream_t), std::size_t slot) {
  std::vector<file> readers = groups().at(group);
  std::erase_if(readers, [](const file& candidate) { return !candidate.reads; });
  const std::vector<file>& files = blindly ? groups().at(group) : readers;
  const int steps = files.size() == 1 ? 4000 : files.size() == 8 ? 1000 : 300;
  const auto filled = [](int word) {
    Value value{};
    std::fill_n(reinterpret_cast<int*>(&value), sizeof value / sizeof word, word);
    return value;
  };
  compare(work, "us",
          {repeated("cudaMemcpyToSymbolAsync each", steps, on,
                    [&](int i) {
                      const Value value = filled(i);
                      for (const file& target : files) (target.*plain)(value, on);
                      readers[0].launch(nullptr, on);
                    }),
           repeated("cbank::set", steps, on, [&](int i) {
             (readers[0].*banked)(filled(i), on);
             readers[0].launch(nullptr, on);
           })});
  const auto out = example::make_pinned_array<int>(4);
  for (const file& reader : readers) {
    reader.launch(out.get(), on);
    check(cudaStreamSynchronize(on));
    require(out[slot] == steps && out[slot + 1] == steps, work);
  }
}

void update_scalars(cudaStream_t on) {
  constexpr int steps = 500;
#define COPY(name) \
  cudaMemcpyToSymbolAsync(plain_##name, &i, sizeof i, 0, cudaMemcpyHostToDevice, on);
#define SET(name) .set(name, i)
  compare("32 scalars and a launch", "us",
          {repeated("cudaMemcpyToSymbolAsync each", steps, on,
                    [=](int i) {
                      THIRTY_TWO(COPY)
                      scalars_kernel<<<1, 1, 0, on>>>(nullptr);
                    }),
           repeated("cbank::batch", steps, on, [=](int i) {
             cbank::batch(on) THIRTY_TWO(SET).commit();
             scalars_kernel<<<1, 1, 0, on>>>(nullptr);
           })});
  const auto out = example::make_pinned_array<int>(2);
  out[0] = out[1] = 0;
  scalars_kernel<<<1, 1, 0, on>>>(out.get());
  check(cudaStreamSynchronize(on));
  require(out[0] == 32 * steps && out[1] == 32 * steps, "32 scalars");
}

void update_blocking() {
  constexpr int steps = 2000;
  const auto variant_of = [](const char* name, auto upload) {
    return repeated(name, steps, nullptr, [=](int i) {
      check(upload(i));
      scalars_kernel<<<1, 1>>>(nullptr);
    });
  };
  const auto copy = [](int i) { return cudaMemcpyToSymbol(plain_a0, &i, sizeof i); };
  // From pageable memory, CUDA's call may return before the value has arrived.
  const auto copy_and_wait = [=](int i) {
    const cudaError_t status = copy(i);
    return status != cudaSuccess ? status : cudaStreamSynchronize(nullptr);
  };
  compare(
      "Blocking: 4 B and a launch", "us",
      {variant_of("cudaMemcpyToSymbol", copy),
       variant_of("cudaMemcpyToSymbol and a wait", copy_and_wait),
       variant_of("set without a stream", [](int i) { return cbank::set(a0, i), cudaSuccess; }),
       variant_of("copy_to_sync", [](int i) { return cbank::copy_to_sync(a0, &i, sizeof i); })});
  compare(
      "4 B to a plain constant and a launch", "us",
      {variant_of("cudaMemcpyToSymbolAsync",
                  [](int i) { return cudaMemcpyToSymbolAsync(plain_a0, &i, sizeof i); }),
       variant_of("cbank::copy_to", [](int i) { return cbank::copy_to(plain_a1, &i, sizeof i); })});
  int plain = 0;
  check(cudaMemcpyFromSymbol(&plain, plain_a1, sizeof plain));
  require(cbank::get(a0) == steps && plain == steps, "blocking copies");
}

}  // namespace

void add_file(const char* group, file added) noexcept { groups()[group].push_back(added); }

void updates() {
  const example::stream created = example::make_stream();
  for (cudaStream_t on : {created.get(), cudaStreamLegacy}) {
    for (const int copies : {1, 8, 64}) {
      update_files("64 B to " + std::to_string(copies) + (copies == 1 ? " copy" : " copies") +
                       " and a launch" + (on == cudaStreamLegacy ? ", legacy stream" : ""),
                   "all_" + std::to_string(copies), false, on, &file::set_plain, &file::set_cbank,
                   0);
    }
  }
  const auto few_readers = [&](const char* work, const char* group, bool blindly) {
    if (!groups().contains(group)) {
      std::printf("%s: skipped, since the command was not built\n", work);
      return;
    }
    update_files(work, group, blindly, created.get(), &file::set_plain, &file::set_cbank, 0);
  };
  few_readers("64 B to 8 readers among 64 files and a launch", "untrimmed_8", false);
  few_readers("64 B to 8 readers among 64 files and a launch, trimmed", "trimmed_8", false);
  few_readers("64 B to 1 reader among 64 files and a launch, trimmed", "trimmed_1", false);
  few_readers("64 B to 1 reader among 64 files and a launch, trimmed; all 64 by hand", "trimmed_1",
              true);
  update_scalars(created.get());
  update_blocking();
  update_files("1 KB table in 64 files and a launch", "all_64", false, created.get(),
               &file::set_plain_entries, &file::set_cbank_entries, 2);
}

}  // namespace bench
