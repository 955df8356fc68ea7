#include "runtime/owners/growth.hpp"

#include <algorithm>

#include "runtime/owners/launches.hpp"
#include "runtime/owners/loads.hpp"

namespace cbank::runtime {
namespace {

/// Counts a call while it is under way. Construct it under the ledger's lock.
class counted_call {
 public:
  explicit counted_call(std::atomic<int>& count) noexcept : count_(count) { ++count_; }
  counted_call(const counted_call&) = delete;
  counted_call& operator=(const counted_call&) = delete;
  ~counted_call() { --count_; }

 private:
  std::atomic<int>& count_;
};

/// With one load, the held stream's kernel would hold up every other stream that needs other bytes.
void give_each_pool_a_second_load(ledger& books) {
  mark_list open;
  std::vector<std::shared_ptr<site>> sites;
  std::unique_lock lock(books.mutex);
  books.holds.list_open(no_stream, open);
  for (const auto& [code, where] : books.sites) {
    if (where->has_isolated && where->can_split && where->pool.size() == 1) sites.push_back(where);
  }
  lock.unlock();
  if (!sites.empty() || open.size() > 1) poll(open);
  for (const std::shared_ptr<site>& where : sites) {
    std::unique_lock again(books.mutex);
    if (!where->is_closed && can_grow(books, *where, open)) grow_pool(books, again, where, false);
  }
}

}  // namespace

bool can_grow(const ledger& books, const site& where, mark_list& open) {
  if (where.room_in_pool == 0) return false;
  books.holds.list_open(no_stream, open);
  return books.holding == 0 && books.holds.precede(no_stream);
}

void grow_pool(ledger& books, std::unique_lock<spin_lock>& lock, const std::shared_ptr<site>& where,
               bool must) {
  where->room_in_pool -= std::min<std::size_t>(where->room_in_pool, 1);
  const counted_call counted(books.growing);
  lock.unlock();
  load_ref fresh;
  try {
    fresh = take_load(books, where);
  } catch (const failure& caught) {
    const bool gives_up = caught.code == errc::out_of_memory && !must;
    lock.lock();
    where->room_in_pool = gives_up ? 0 : where->room_in_pool + 1;
    lock.unlock();
    if (!gives_up) throw;
    return tell_of_turns(*where, "the device has no memory for another load of their module");
  }
  const std::scoped_lock again(books.mutex);
  fresh->is_pooled = true;
  where->pool.push_back(std::move(fresh));
}

void route_hold(CUstream stream, const std::function<void()>& perform) {
  if (is_being_captured(stream)) return perform();
  const launch_queue on(current_binding(), stream, true);
  ledger& books = ledger_of(on->owner);
  give_each_pool_a_second_load(books);
  mark_ref after = prepare_mark(*on);
  std::unique_lock lock(books.mutex);
  const counted_call counted(books.holding);
  lock.unlock();
  for (backoff wait; books.growing != 0;) wait();
  perform();
  const CUresult status = record_mark(*after, *on);
  lock.lock();
  const mark_ref earlier = books.holds.take(after->stream);
  books.holds.add(std::move(after));
  lock.unlock();
  require_recorded(status);
}

}  // namespace cbank::runtime
