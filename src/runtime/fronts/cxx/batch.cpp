// What `cbank::batch` calls: it keeps copies of the writes until they are committed.

#include <algorithm>
#include <cstring>
#include <exception>
#include <mutex>
#include <utility>

#include "runtime/base/immortal.hpp"
#include "runtime/base/process.hpp"
#include "runtime/fronts/dispatch.hpp"
#include "runtime/model/catalogue.hpp"

using namespace cbank::runtime;

struct cbank_batch {
  void add(const cbank_write& write) {
    if (updates.empty()) checked_at = catalogue::instance().changes();
    update planned = plan_update(write);
    const std::size_t alignment = write.source.type.alignment;
    const std::size_t at = (used + alignment - 1) / alignment * alignment;
    if (at + planned.bytes > capacity) grow(std::max(2 * capacity, at + planned.bytes));
    planned.source.data = values.get() + at;
    if (planned.bytes != 0) std::memcpy(values.get() + at, write.source.data, planned.bytes);
    used = at + planned.bytes;
    updates.push_back(std::move(planned));
  }

  void grow(std::size_t bytes) {
    aligned_bytes larger = allocate_on_host(bytes);
    std::memcpy(larger.get(), values.get(), used);
    for (update& write : updates) {
      write.source.data =
          larger.get() + (static_cast<const std::byte*>(write.source.data) - values.get());
    }
    values = std::move(larger);
    capacity = bytes;
  }

  void clear() noexcept {
    updates.clear();
    used = 0;
    refusal = nullptr;
  }

  std::vector<update> updates;
  std::size_t capacity = 1024;
  std::size_t used = 0;
  aligned_bytes values = allocate_on_host(capacity);
  std::uint64_t checked_at = 0;  ///< The catalogue's count of changes before the first write.
  std::exception_ptr refusal;    ///< The first wrong write, which `commit` reports.
  int exceptions_before = 0;
};

namespace {

/// Finished batches keep their memory for the next one, unless it is large.
class spare_batches {
 public:
  spare_batches() { spare_.reserve(most); }

  cbank_batch* take() {
    const std::scoped_lock lock(locks().batches);
    if (spare_.empty()) return new cbank_batch();
    cbank_batch* const batch = spare_.back().release();
    spare_.pop_back();
    return batch;
  }

  void give(std::unique_ptr<cbank_batch> batch) noexcept {
    batch->clear();
    const std::scoped_lock lock(locks().batches);
    if (spare_.size() < most && batch->capacity <= largest) spare_.push_back(std::move(batch));
  }

 private:
  static constexpr std::size_t most = 64;
  static constexpr std::size_t largest = 1U << 20U;

  std::vector<std::unique_ptr<cbank_batch>> spare_;
};

}  // namespace

int cbank_batch_add(cbank_batch** batch, const cbank_write* write) noexcept {
  return guarded("batch", [&] {
    if (*batch == nullptr) {
      *batch = immortal<spare_batches>().take();
      (*batch)->exceptions_before = std::uncaught_exceptions();
    }
    if ((*batch)->refusal) return;
    try {
      (*batch)->add(*write);
    } catch (...) {
      (*batch)->refusal = std::current_exception();
    }
  });
}

int cbank_batch_commit(cbank_batch* batch, const cbank_where& to) noexcept {
  if (batch == nullptr) return CBANK_OK;
  const int status = guarded("batch", [&] {
    if (batch->refusal) std::rethrow_exception(batch->refusal);
    if (batch->updates.empty()) return;
    // A library may have come or gone since the writes were added.
    if (batch->checked_at != catalogue::instance().changes()) {
      for (const update& write : batch->updates)
        catalogue::instance().require_usable(*write.constant);
    }
    sort_and_check(batch->updates);
    write_all(batch->updates, to);
  });
  batch->clear();
  return status;
}

void cbank_batch_discard(cbank_batch* batch) noexcept {
  if (batch != nullptr) batch->clear();
}

void cbank_batch_destroy(cbank_batch* batch) noexcept {
  if (batch == nullptr) return;
  const bool has_writes = !batch->updates.empty() || batch->refusal;
  if (has_writes && std::uncaught_exceptions() <= batch->exceptions_before) {
    guarded("batch", [&] {
      print_warnings(text("cbank: warning: a batch has ended without commit(), so it wrote nothing",
                          batch->updates.empty() ? "" : " to ",
                          names_of(batch->updates | std::views::transform(&update::constant)),
                          ". If that is meant, call discard()\n"));
    });
  }
  immortal<spare_batches>().give(std::unique_ptr<cbank_batch>(batch));
}
