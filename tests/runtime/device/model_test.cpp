// Random sequences of calls, checked against plain arrays.

#include <algorithm>
#include <numeric>
#include <random>

#include "device/rig.hpp"

using namespace probe;

namespace {

class model {
 public:
  explicit model(unsigned seed) : random_(seed) {}

  void run(int steps) {
    const stream created;
    for (int step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
      if (below(20) == 0) {
        EXPECT_CUDA(cudaStreamSynchronize(on_));
        on_ = below(2) == 0 ? cudaStream_t{created} : nullptr;
      }
      act(created);
    }
    compare_with_kernels();
    on_ = nullptr;
  }

  void reset() {
    EXPECT_CUDA(cudaDeviceReset());
    weights_.assign(64, 0);
    table_.clear();
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  template <class T>
  std::vector<T> values(std::size_t count) {
    std::vector<T> made(count);
    for (T& one : made) one = static_cast<T>(below(1000));
    return made;
  }

  /// `write` is `cbank::set` or a batch's.
  template <class Name, class T, class Write>
  void write_slice(const Name& name, std::vector<T>& mirror, Write write) {
    const std::size_t first = below(mirror.size() + 1);
    const std::size_t count = below(mirror.size() - first + 1);
    const std::vector<T> source = values<T>(below(count + 1));
    write(cbank::slice(name, first, count), source);
    std::ranges::copy(source, mirror.data() + first);
  }

  void act(const stream& created) {
    const auto at_once = [&](const auto& target, const auto& source) {
      cbank::set(target, source, on_);
    };
    switch (below(12)) {
      case 0: weights_ = values<float>(64), cbank::set(weights, weights_, on_); break;
      case 1: write_slice(weights, weights_, at_once); break;
      case 2: write_slice(transition, table_, at_once); break;
      case 3:
        table_ = values<double>(below(std::size_t{1} << below(14)));
        cbank::set(transition, table_, on_);
        break;
      case 4: {
        cbank::batch writes(on_);
        const auto later = [&](const auto& target, const auto& source) {
          writes.set(target, source);
        };
        write_slice(weights, weights_, later);
        write_slice(transition, table_, later);
        writes.commit();
        break;
      }
      case 5: cbank::reserve(transition, below(10'000), on_); break;
      case 6:
        if (below(10) == 0) cbank::release(transition, on_), table_.clear();
        break;
      case 7:
        graph(created, [&] {
          table_ = values<double>(below(table_.size() + 1));
          cbank::set(transition, table_, created);
        }).launch(on_);
        break;
      case 8:
        EXPECT_REFUSED(cbank::set(cbank::slice(transition, table_.size(), 1), {1}, on_),
                       out_of_range, "probe::transition");
        break;
      case 9: compare_with_kernels(); break;
      default: compare_with_get();
    }
  }

  void compare_with_get() const {
    std::vector<float> read_weights;
    std::vector<double> read_table;
    cbank::get(weights, read_weights, on_);
    cbank::get(transition, read_table, on_);
    EXPECT_EQ(read_weights, weights_);
    EXPECT_EQ(read_table, table_);
  }

  void compare_with_kernels() const {
    const view now = seen(on_);
    EXPECT_TRUE(std::ranges::equal(now.weights, weights_));
    EXPECT_EQ(now.length, table_.size());
    EXPECT_EQ(now.sum, std::accumulate(table_.begin(), table_.end(), 0.0));
  }

  std::mt19937 random_;
  cudaStream_t on_ = nullptr;
  std::vector<float> weights_;
  std::vector<double> table_;
};

}  // namespace

TEST(model, agrees_with_plain_arrays) {
  const auto first = static_cast<unsigned>(GTEST_FLAG_GET(random_seed));
  for (unsigned seed = first; seed < first + static_cast<unsigned>(scaled(2, 8)); ++seed) {
    SCOPED_TRACE(seed);
    model one(seed);
    one.reset();
    one.run(scaled(1000, 10'000));
  }
}
