#include "runtime/owners/exposure.hpp"

#include <map>

#include "runtime/copies/joining.hpp"
#include "runtime/owners/loads.hpp"
#include "runtime/owners/use.hpp"

namespace cbank::runtime {
namespace {

class pin {
 public:
  explicit pin(const ledger& books) : sweep_is_due_(books.sweep_is_due) {}
  pin(const pin&) = delete;
  pin& operator=(const pin&) = delete;
  ~pin() { *sweep_is_due_ = true; }

 private:
  std::shared_ptr<std::atomic<bool>> sweep_is_due_;
};

std::shared_ptr<void> pin_of(ledger& books, site_load& in) {
  std::shared_ptr<void> shared = in.pins.lock();
  if (shared == nullptr) in.pins = shared = std::make_shared<pin>(books);
  return shared;
}

/// Null if the view needs one more load.
site_load* load_for(const site& where, const view& values, site_load* anchor) {
  if (anchor != nullptr) return anchor;
  if (site_load* const fixed = fixed_anchor(where, values)) return fixed;
  if (values.banks.empty()) return where.original.get();
  const tenancy* const tenant = values.banks.front()->find(where);
  site_load* const home = tenant != nullptr ? tenant->home.get() : nullptr;
  if (home != nullptr && follows(*home, values.banks)) return home;
  for (const load_ref& in : where.exposed) {
    if (follows(*in, values.banks)) return in.get();
  }
  return home != nullptr && !home->is_exposed ? home : nullptr;
}

/// Gives the load every value, with the writers of the shared variables held up meanwhile.
void complete(ledger& books, const std::shared_ptr<site>& where, const view& values,
              site_load& in) {
  scratch room;
  std::map<const record*, std::size_t> shared;
  std::unique_lock lock(books.mutex);
  if (!where->has_owners) return;
  for (std::size_t i = 0; i < where->members.size() && !in.is_original(); ++i) {
    const account& variable = *where->members[i].of;
    if (!variable.is_named && !in.slots[i].is_joined) shared[&variable.constant] = i;
  }
  lock.unlock();
  std::map<std::size_t, pause> pauses;
  for (const auto& [constant, index] : shared)
    pauses.try_emplace(index, *where->members[index].of->copies);

  const queue on(books.where->own_stream());
  mark_list arriving(room);
  lock.lock();
  for (const auto& [constant, index] : shared) {
    const account& variable = *where->members[index].of;
    if (in.slots[index].writes != variable.writes) variable.arriving.list_open(no_stream, arriving);
  }
  lock.unlock();
  for (const mark_ref& place : arriving) follow(*place, on);
  if (!arriving.empty()) on.wait();
  need wanted{.where = where, .values = values, .anchor = &in};
  use(books, {&wanted, 1}, on, room).finish();
  on.wait();

  for (const auto& [index, paused] : pauses) {
    paused.add_extra(where->members[index].declared->serial, in.slots[index].address);
    const std::scoped_lock joining(books.mutex);
    in.slots[index].is_joined = true;
  }
}

void sweep_alone(ledger& books) {
  *books.sweep_is_due = false;
  std::vector<std::pair<std::shared_ptr<site>, load_ref>> ending;
  std::unique_lock lock(books.mutex);
  for (const auto& [code, where] : books.sites) {
    for (const load_ref& in : where->exposed) {
      if (!in->pins.expired()) continue;
      in->is_ready = false;
      ending.emplace_back(where, in);
    }
  }
  for (const auto& [where, in] : ending) {
    lock.unlock();
    leave_copies(books, *where, *in);
    lock.lock();
    ++where->layout;
    in->is_exposed = false;
    in->banks.clear();
    std::erase(where->exposed, in);
    release_load(*where, in);
  }
}

}  // namespace

exposure expose(ledger& books, const std::shared_ptr<site>& where, const view& values,
                site_load* anchor) {
  std::unique_lock lock(books.mutex);
  site_load* in = load_for(*where, values, anchor);
  if (in != nullptr && in->is_ready) return {in->shared_from_this(), pin_of(books, *in)};
  lock.unlock();

  const relaxed_capture relaxed;
  const std::scoped_lock alone(books.changing);
  lock.lock();
  in = load_for(*where, values, anchor);
  if (in == nullptr) {
    lock.unlock();
    in = take_load(books, where).get();
    lock.lock();
  }
  exposure result{in->shared_from_this(), pin_of(books, *in)};
  if (in->is_ready) return result;
  if (!std::exchange(in->is_exposed, true)) {
    ++where->layout;
    in->was_exposed = true;
    std::erase(where->spare, result.load);
    where->exposed.push_back(result.load);
    for (owner* bank : in->is_original() ? bank_chain() : values.banks)
      in->banks.push_back(bank->shared_from_this());
  }
  const bool starts_turns = in->is_original() && where->has_isolated;
  lock.unlock();
  complete(books, where, values, *in);
  if (starts_turns)
    tell_of_turns(*where, "the program has a graph, a handle or an address of theirs");
  lock.lock();
  in->is_ready = true;
  return result;
}

load_ref lend(ledger& books, const std::shared_ptr<site>& where, const view& values) {
  std::unique_lock lock(books.mutex);
  tenancy& tenant = values.innermost().tenancy_at(where);
  // A bank keeps its own load even where others have had the original's address.
  if (tenant.by_address == nullptr && tenant.home != nullptr &&
      (!tenant.home->is_exposed || follows(*tenant.home, values.banks))) {
    tenant.by_address = tenant.home;
  }
  lock.unlock();
  const exposure lent = expose(books, where, values);
  lock.lock();
  bind_to_load(values.innermost(), where, lent.load);
  ++where->layout;
  lent.load->is_lent = true;
  lent.load->loan = lent.pin;
  return lent.load;
}

void sweep(ledger& books) {
  if (!*books.sweep_is_due) return;
  const std::scoped_lock alone(books.changing);
  sweep_alone(books);
}

void sweep_if_due(ledger& books) {
  if (!books.sweep_is_due->load(std::memory_order_relaxed)) return;
  const std::unique_lock alone(books.changing, std::try_to_lock);
  if (alone) sweep_alone(books);
}

}  // namespace cbank::runtime
