#pragma once

// Random object graphs, and a check that a copy has the same values and the same shape.

#include <gtest/gtest.h>

#include <cbank/pointers.hpp>

#include <functional>
#include <map>
#include <random>
#include <vector>

struct node {
  float weight;
  const node* next;
  const float* samples;
  int sample_count;
  const node* children;
  unsigned child_count;
};
CBANK_POINTERS(node, next, (samples, sample_count), (children, child_count));

/// Arrays of nodes that point at, and into the middle of, each other.
class random_graph {
 public:
  explicit random_graph(unsigned seed) : random_(seed), arrays_(1 + below(12)) {
    samples_.resize(1 + below(200));
    for (float& sample : samples_) sample = static_cast<float>(below(1000));
    for (auto& array : arrays_) array.resize(1 + below(6));
    for (auto& array : arrays_) {
      for (node& filled : array) {
        filled.weight = static_cast<float>(below(1000));
        if (below(4) != 0) filled.next = part_of(any_array()).data;
        if (below(2) != 0) {
          const auto [data, count] = part_of(samples_);
          filled.samples = data;
          filled.sample_count = static_cast<int>(count);
        }
        if (below(3) == 0) {
          const auto [data, count] = part_of(any_array());
          filled.children = data;
          filled.child_count = static_cast<unsigned>(count);
        }
      }
    }
  }

  const std::vector<node>& roots() const { return arrays_.front(); }

 private:
  template <class T>
  struct run {
    const T* data;
    std::size_t count;
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  const std::vector<node>& any_array() { return arrays_[below(arrays_.size())]; }
  template <class T>
  run<T> part_of(const std::vector<T>& all) {
    const std::size_t first = below(all.size());
    return {&all[first], 1 + below(all.size() - first)};
  }

  std::mt19937 random_;
  std::vector<std::vector<node>> arrays_;
  std::vector<float> samples_;
};

/// Walks a source and its copy side by side. `fetch` reads the copy's memory.
class graph_comparison {
 public:
  using fetcher = std::function<void(void* out, const void* from, std::size_t bytes)>;
  explicit graph_comparison(fetcher fetch) : fetch_(std::move(fetch)) {}

  void expect_equal(const node& source, const node& copy) {
    EXPECT_EQ(source.weight, copy.weight);
    ASSERT_EQ(source.sample_count, copy.sample_count);
    ASSERT_EQ(source.child_count, copy.child_count);
    ASSERT_EQ(source.next == nullptr, copy.next == nullptr);
    ASSERT_EQ(source.samples == nullptr, copy.samples == nullptr);
    if (source.next != nullptr) follow(source.next, copy.next);
    for (unsigned i = 0; i < source.child_count; ++i)
      follow(source.children + i, copy.children + i);
    std::vector<float> samples(static_cast<std::size_t>(source.sample_count));
    if (samples.empty()) return;
    fetch_(samples.data(), copy.samples, samples.size() * sizeof(float));
    for (std::size_t i = 0; i < samples.size(); ++i) {
      EXPECT_EQ(source.samples[i], samples[i]);
      is_new_pair(source.samples + i, copy.samples + i);
    }
  }

 private:
  /// Each object has one copy, and each copy one source.
  bool is_new_pair(const void* source, const void* copy) {
    EXPECT_NE(source, copy);
    const auto [known, is_new] = copy_of_.emplace(source, copy);
    EXPECT_EQ(known->second, copy);
    EXPECT_EQ(source_of_.emplace(copy, source).first->second, source);
    return is_new;
  }

  void follow(const node* source, const node* copy) {
    if (!is_new_pair(source, copy)) return;
    node fetched{};
    fetch_(&fetched, copy, sizeof fetched);
    expect_equal(*source, fetched);
  }

  fetcher fetch_;
  std::map<const void*, const void*> copy_of_;
  std::map<const void*, const void*> source_of_;
};
