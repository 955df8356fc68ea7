#pragma once

// Free lists of events or blocks of memory, and the handle that gives one back.

#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/base/process.hpp"

namespace cbank::runtime {

template <class Item>
class shelf;

/// An item that goes back on its shelf when this dies. That calls no CUDA function, so it is safe
/// in a graph's destructor, after a reset and after main.
template <class Item>
class borrowed {
 public:
  borrowed() = default;
  borrowed(std::shared_ptr<shelf<Item>> from, Item item) : from_(std::move(from)), item_(item) {}
  borrowed(borrowed&&) noexcept = default;
  borrowed& operator=(borrowed&& other) noexcept {
    std::swap(from_, other.from_);
    std::swap(item_, other.item_);
    return *this;
  }
  ~borrowed() {
    if (from_ && !inherited_cuda()) from_->put_back(item_);
  }

  explicit operator bool() const noexcept { return from_ != nullptr; }
  Item get() const noexcept { return item_; }
  bool is_from(const shelf<Item>& other) const noexcept { return from_.get() == &other; }

 private:
  std::shared_ptr<shelf<Item>> from_;
  Item item_{};
};

/// Interchangeable CUDA resources that are made once and used many times.
template <class Item>
class shelf : public std::enable_shared_from_this<shelf<Item>> {
 public:
  struct census {
    std::size_t spare;
    std::size_t total;
  };

  /// Empty if there is none to spare, or only the last quarter and `leave_reserve` is set.
  borrowed<Item> take(bool leave_reserve) {
    const std::scoped_lock lock(mutex_);
    if (spare_.size() <= (leave_reserve ? total_ / 4 : 0)) return {};
    const Item item = spare_.back();
    spare_.pop_back();
    return {this->shared_from_this(), item};
  }

  void add(Item item) {
    const std::scoped_lock lock(mutex_);
    if (spare_.capacity() <= total_) spare_.reserve(2 * total_ + 1);  // `put_back` cannot fail.
    spare_.push_back(item);
    ++total_;
  }

  /// Takes a spare item off the shelf for good.
  std::optional<Item> remove() {
    const std::scoped_lock lock(mutex_);
    if (spare_.empty()) return std::nullopt;
    const Item item = spare_.back();
    spare_.pop_back();
    --total_;
    return item;
  }

  census count() {
    const std::scoped_lock lock(mutex_);
    return {spare_.size(), total_};
  }

 private:
  friend class borrowed<Item>;

  void put_back(Item item) noexcept {
    const std::scoped_lock lock(mutex_);
    spare_.push_back(item);
  }

  std::mutex mutex_;
  std::vector<Item> spare_;
  std::size_t total_ = 0;
};

}  // namespace cbank::runtime
