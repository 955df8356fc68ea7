// Random sequences of calls, checked against plain arrays. Graphs and batches are kept, and are
// launched and committed at random later times, or never.

#include <algorithm>
#include <list>
#include <memory>
#include <numeric>
#include <optional>
#include <random>

#include "device/rig.hpp"

using namespace probe;

namespace {

/// What the device should hold.
struct mirror {
  std::vector<float> weights = std::vector<float>(64);
  std::vector<double> table;
  float behind[2] = {};  ///< The value behind each of `holders`, or 0 for null.
};

using effect = std::function<void(mirror&)>;

class model {
 public:
  explicit model(unsigned seed) : random_(seed) { reset(); }

  void run(int steps) {
    for (int step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
      if (below(20) == 0) {
        EXPECT_CUDA(cudaStreamSynchronize(on_));
        on_ = below(2) == 0 ? cudaStream_t{*created_} : nullptr;
      }
      if (below(400) == 0) reset();
      switch (below(5)) {
        case 0: write(); break;
        case 1: resize(); break;
        case 2: use_graphs(); break;
        case 3: use_deep_copies(); break;
        default: compare();
      }
    }
    compare_with_kernels();
    EXPECT_CUDA(cudaDeviceSynchronize());
  }

 private:
  struct recording {
    recording(cudaStream_t on, const std::function<void()>& work, effect later)
        : captured(on, work), does(std::move(later)) {}

    graph captured;
    effect does;
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }

  template <class T>
  std::vector<T> values(std::size_t count) {
    std::vector<T> made(count);
    for (T& number : made) number = static_cast<T>(below(1000));
    return made;
  }

  void reset() {
    graphs_.clear();
    pending_.reset();
    created_.reset();
    on_ = nullptr;
    const auto stale = copy_of(1);
    EXPECT_CUDA(cudaDeviceReset());
    now_ = {};
    capacity_ = 0;
    created_ = std::make_unique<stream>();
    cbank::preload();
    const auto fresh = copy_of(2);
    EXPECT_REFUSED(cbank::set(holders[0], stale), bad_pointer, "reset");
  }

  cbank::owned_value<holder> copy_of(float value) const {
    return cbank::deep_copy(holder{&value}, on_);
  }

  /// `write` is `cbank::set` or a batch's.
  template <class Name, class T, class Write>
  void write_slice(const Name& name, std::vector<T>& mirrored, Write write) {
    const std::size_t first = below(mirrored.size() + 1);
    const std::size_t count = below(mirrored.size() - first + 1);
    const std::vector<T> source = values<T>(below(count + 1));
    write(cbank::slice(name, first, count), source);
    std::ranges::copy(source, mirrored.data() + first);
  }

  void write() {
    cbank::batch writes(on_);
    const auto at_once = [&](const auto& to, const auto& from) { cbank::set(to, from, on_); };
    const auto later = [&](const auto& to, const auto& from) { writes.set(to, from); };
    switch (below(5)) {
      case 0: at_once(weights, now_.weights = values<float>(64)); break;
      case 1: write_slice(weights, now_.weights, at_once); break;
      case 2: write_slice(transition, now_.table, at_once); break;
      case 3:
        write_slice(weights, now_.weights, later);
        write_slice(transition, now_.table, later);
        writes.commit();
        break;
      default:
        EXPECT_REFUSED(at_once(cbank::slice(transition, now_.table.size(), 1), values<double>(1)),
                       out_of_range, "probe::transition");
    }
  }

  void resize() {
    const std::size_t count = below(std::size_t{1} << below(14));
    if (below(40) == 0) {
      graphs_.clear();  // None may be launched after a release.
      cbank::release(transition, on_);
      now_.table.clear();
      capacity_ = 0;
      return;
    }
    if (below(3) == 0) {
      cbank::reserve(transition, capacity_ += count / 8, on_);
    } else {
      cbank::set(transition, now_.table = values<double>(count), on_);
      capacity_ = std::max(capacity_, count);
    }
  }

  void capture() {
    std::vector<double> entries = values<double>(below(capacity_ + 1));
    const std::size_t slot = below(2);
    const auto value = static_cast<float>(1 + below(1000));
    const auto copy = copy_of(value);
    const bool has_table = below(3) != 0;
    const auto work = [&] {
      cbank::set(holders[slot], copy, *created_);
      if (has_table) cbank::set(transition, entries, *created_);
    };
    graphs_.emplace_back(*created_, work, [=](mirror& state) {
      state.behind[slot] = value;
      if (has_table) state.table = entries;
    });
  }

  void use_graphs() {
    if (graphs_.empty() || (graphs_.size() < 4 && below(3) == 0)) {
      capture();
      return;
    }
    const auto picked = std::next(graphs_.begin(), static_cast<int>(below(graphs_.size())));
    if (below(4) != 0) {
      picked->captured.launch(on_);
      picked->does(now_);
    }
    if (below(4) == 0) graphs_.erase(picked);
  }

  /// Each owner goes at once, and the next deep copy would take its memory.
  void use_deep_copies() {
    const std::size_t slot = below(2);
    const auto value = static_cast<float>(1 + below(1000));
    switch (below(5)) {
      case 0: cbank::set(holders[slot], copy_of(value), on_); break;
      case 1: cbank::set(holders[slot].value, copy_of(value)[0].value, on_); break;
      case 2:
        EXPECT_CUDA(cbank::copy_to(holders, copy_of(value).data(), sizeof(holder),
                                   slot * sizeof(holder), cudaMemcpyHostToDevice, on_));
        break;
      case 3:
        cbank::set(holders[slot], cbank::get(holders[1 - slot], on_), on_);
        now_.behind[slot] = now_.behind[1 - slot];
        return;
      default: commit_and_start_batch(slot, value); return;
    }
    now_.behind[slot] = value;
  }

  void commit_and_start_batch(std::size_t slot, float value) {
    if (pending_) {
      EXPECT_CUDA(cudaStreamSynchronize(on_));
      pending_->commit();
      created_->wait();
      pending_does_(now_);
    }
    pending_.emplace(*created_).set(holders[slot], copy_of(value));
    pending_does_ = [=](mirror& state) { state.behind[slot] = value; };
  }

  void compare() {
    switch (below(4)) {
      case 0: compare_with_kernels(); break;
      case 1: compare_with_get(); break;
      case 2: compare_with_copies(); break;
      default: compare_deep_copies();
    }
  }

  void compare_with_get() const {
    mirror read;
    cbank::get(weights, read.weights, on_);
    cbank::get(transition, read.table, on_);
    EXPECT_EQ(read.weights, now_.weights);
    EXPECT_EQ(read.table, now_.table);
  }

  void compare_with_copies() const {
    std::vector<double> read(now_.table.size());
    EXPECT_CUDA(cbank::copy_from(read.data(), transition, read.size() * sizeof(double), 0,
                                 cudaMemcpyDeviceToHost, on_));
    EXPECT_CUDA(cudaStreamSynchronize(on_));
    EXPECT_EQ(read, now_.table);
  }

  void compare_with_kernels() const {
    const view there = seen(on_);
    EXPECT_TRUE(std::ranges::equal(there.weights, now_.weights));
    EXPECT_EQ(there.length, now_.table.size());
    EXPECT_EQ(there.sum, std::accumulate(now_.table.begin(), now_.table.end(), 0.0));
    EXPECT_EQ(cbank::handle_of(transition).size(), there.length * sizeof(double));
    EXPECT_EQ(cbank::address(transition), there.storage);
  }

  void compare_deep_copies() {
    if (below(8) == 0) {
      // Enough to use every free block of the pool.
      std::vector<cbank::owned_value<holder>> others(300);
      for (auto& copy : others) copy = copy_of(-1);
    }
    for (std::size_t slot = 0; slot < 2; ++slot) {
      float value = 0;
      if (const float* const address = cbank::get(holders[slot], on_).value) {
        EXPECT_CUDA(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost));
      }
      EXPECT_EQ(value, now_.behind[slot]);
    }
  }

  std::mt19937 random_;
  std::unique_ptr<stream> created_;
  cudaStream_t on_ = nullptr;
  mirror now_;
  std::size_t capacity_ = 0;  ///< The table has at least this.
  std::list<recording> graphs_;
  std::optional<cbank::batch> pending_;
  effect pending_does_;
};

}  // namespace

TEST(model, agrees_with_plain_arrays) {
  const auto first = static_cast<unsigned>(GTEST_FLAG_GET(random_seed));
  for (unsigned seed = first; seed < first + static_cast<unsigned>(scaled(3, 8)); ++seed) {
    SCOPED_TRACE(seed);
    model(seed).run(scaled(1500, 5000));
  }
}
