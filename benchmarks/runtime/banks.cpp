// What linking cbank::banks costs one thread, and what it costs to make a bank.

#include <algorithm>

#include "common/cuda.hpp"
#include "launchers.hpp"
#include "results.hpp"

namespace bench {
namespace {

using example::check;

std::vector<cbank::bank> make_banks(std::size_t count) {
  std::vector<cbank::bank> all(count);
  std::ranges::generate(all, with_banks().make_bank);
  return all;
}

}  // namespace

void banks() {
  constexpr int steps = 20'000;
  const example::stream on = example::make_stream();
  const auto wrong = example::make_pinned_array<int>(1);
  const value zero{};
  const job empty{0, 0, 1, 1, wrong.get()};
  wrong[0] = 0;

  using upload = void (*launchers::*)(const value&, cudaStream_t);
  const auto each_step = [&](const launchers& library, upload first, std::size_t bank_count) {
    return [&, first, bank_count] {
      const std::vector<cbank::bank> beside = make_banks(bank_count);
      library.upload(zero, on.get());
      const double total = microseconds([&] {
        for (int i = 0; i < steps; ++i) {
          if (first != nullptr) (library.*first)(zero, on.get());
          library.launch(empty, on.get());
        }
        check(cudaStreamSynchronize(on.get()));
      });
      require(wrong[0] == 0, "a kernel outside every scope");
      return total / steps;
    };
  };
  const auto outside = [&](const char* work, upload first) {
    compare(work, "us",
            {{"plain CUDA", each_step(without_banks(), first, 0)},
             {"linked, no bank", each_step(with_banks(), first, 0)},
             {"beside 8 banks", each_step(with_banks(), first, 8)}});
  };
  outside("Outside a scope: launch", nullptr);
  outside("Outside a scope: upload a named constant, and launch", &launchers::upload);
  outside("Outside a scope: upload a shared constant, and launch", &launchers::upload_another);

  const auto creation = [](std::size_t count) {
    return [count] {
      std::vector<cbank::bank> all;
      return microseconds([&] { all = make_banks(count); }) / static_cast<double>(count);
    };
  };
  compare("Make a bank of a small module, each", "us",
          {{"100 banks", creation(100)}, {"1,000 banks", creation(1000)}});
}

}  // namespace bench
