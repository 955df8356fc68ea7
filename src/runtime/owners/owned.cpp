#include "runtime/owners/owned.hpp"

#include <algorithm>

#include "runtime/copies/lease.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/addresses.hpp"
#include "runtime/owners/isolation.hpp"
#include "runtime/owners/loads.hpp"
#include "runtime/owners/lone_copies.hpp"
#include "runtime/owners/nodes.hpp"
#include "runtime/owners/patterns.hpp"
#include "runtime/owners/scopes.hpp"

namespace cbank::runtime {

bool is_owned(record& constant, context& current) {
  if (!catalogue::instance().has_binaries()) return false;
  settle_isolation();
  ledger& books = ledger_of(current);
  sweep_if_due(books);
  if (!constant.was_named && !constant.is_isolated) return false;
  const residence& copies = residence_of(constant, current);
  if (copies.has_owners(constant)) return true;
  bank_for(constant);  // It fails for a bank of another context.
  if (constant.is_isolated) isolate_in(books, constant);
  return copies.has_owners(constant);
}

std::optional<claimed> claim_if_shared(record& constant, context& current, bool capturing) {
  while (!is_owned(constant, current)) {
    claimed copies = claim_to_read(constant, current, capturing);
    if (!copies->has_owners(constant)) return copies;
  }
  return std::nullopt;
}

owned::owned(record& constant, const queue& on, std::optional<bank_chain> banks)
    : on_(on),
      books_(ledger_of(on.owner)),
      given_banks_(banks),
      bank_(banks ? nullptr : bank_for(constant)),
      copies_(residence_of(constant, on.owner)) {
  if (bank_ != nullptr) banks_[0] = bank_->values.get();
  values_ = books_.view_of(banks.value_or(bank_chain(banks_, bank_ != nullptr ? 1 : 0)));
  if (constant.made_by != origin::plain) {
    if (bank_ != nullptr) {
      std::atomic_ref reaches(bank_->values->holdings.at(&constant).reaches);
      if (reaches != constant.version) reaches = require_no_foreign_copy(bank_->binary, constant);
    }
    claim_ = claim_to_read(constant, on.owner, on.capturing);
    follow_copies(books_, *claim_);
  }
  const std::scoped_lock lock(books_.mutex);
  variable_ = books_.account_of(constant, copies_);
}

void owned::require_write_access() const {
  residence& turns =
      bank_ != nullptr ? *bank_->values->holdings.at(&variable_->constant).leases : copies_;
  const std::scoped_lock lock(turns.mutex);
  runtime::require_write_access(turns, on_);
}

account::membership owned::first_site(const module* code) {
  const std::scoped_lock lock(books_.mutex);
  const auto& sites = variable_->sites;
  if (sites.empty()) fail(errc::not_enrolled, "the library that declared it has been unloaded");
  // A bank may have no load of a module whose kernels do not read the constant.
  return *std::ranges::min_element(sites, {}, [&](const account::membership& part) {
    const site& where = *part.where;
    if (code != nullptr && where.code.get() == code) return 0;
    return where.lone_copy ? 3 : where.members[part.index].declared->is_unread ? 2 : 1;
  });
}

view owned::view_at(const site& where) {
  if (given_banks_ || where.lone_copy) return values_;
  const bank_chain all = banks_for(*where.code, room_);
  const bool has_own = bank_ == nullptr || std::ranges::count(all, banks_[0]) != 0;
  return has_own ? view{all, values_.thread, values_.outside} : values_;
}

/// Other threads may have no other load, so a call that blocks must not do so while it holds one.
void owned::wait_if_bound(const need& wanted) const {
  std::unique_lock lock(books_.mutex);
  const bool is_bound = anchor_of(wanted) != nullptr;
  lock.unlock();
  if (is_bound) on_.wait();
}

void owned::read(bool blocks, const copier& perform) {
  const account::membership part = first_site();
  if (on_.capturing) {
    const graph_copy copy = copy_for_graph(part, {});
    perform(copy.address);
    return bind_captured(copy.in, copy.banks, on_);
  }
  need wanted{.where = part.where, .values = view_at(*part.where), .only = variable_.get()};
  if (blocks) wait_if_bound(wanted);
  use held(books_, {&wanted, 1}, on_, room_);
  if (wanted.chosen == nullptr) fail(errc::not_enrolled, "its module has been unloaded");
  perform(wanted.chosen->slots[part.index].address);
  held.finish();
}

bool owned::may_be_changed_unseen() {
  const account::membership part = first_site();
  const std::scoped_lock lock(books_.mutex);
  const site_load* const anchor = fixed_anchor(*part.where, values_);
  return variable_->is_state || (anchor != nullptr && anchor->was_exposed) ||
         part.where->has_given_original;
}

cell_ref owned::copy_of_cell() {
  const std::size_t bytes = variable_->constant.size;
  auto fresh = std::make_shared<cell>();
  fresh->parking = std::make_shared<memory>(on_.owner.resources.take_device(bytes, on_.key));
  fresh->parked = prepare_mark(on_);
  read(false, [&](CUdeviceptr from) {
    driver().cuMemcpyAsync(unified(fresh->parking->get()), from, bytes, on_.stream);
    const CUresult status = record_mark(*fresh->parked, on_);
    keep_until(fresh->parked, on_, fresh->parking);
    require_recorded(status);
  });
  return fresh;
}

// The address of a constant may go anywhere, and be read by any owner's kernels. So outside a bank
// the caller gets the original's, and all owners then take turns on that load. For its own
// `__device__` variable a thread gets the address of its cell: much code takes that on each call to
// clear a counter, and its kernels should still overlap.
CUdeviceptr owned::give_address(const module* code) {
  claim_.reset();
  const account::membership part = first_site(code);
  const view values = view_at(*part.where);
  const owner* const asker = values.owner_of(*variable_);
  load_ref in;
  if (variable_->is_state && asker == values.thread) {
    const queue internal(books_.where->own_stream());
    need wanted{.where = part.where, .values = values, .only = variable_.get(), .only_fills = true};
    use(books_, {&wanted, 1}, internal, room_).finish();
    if (wanted.chosen != nullptr) internal.wait();
    const std::scoped_lock lock(books_.mutex);
    site_load* const now = values.cell_of(*variable_)->in;
    in = now != nullptr ? now->shared_from_this() : part.where->original;
    in->is_lent = true;
  } else {
    if (asker == values.thread || asker == values.outside) {
      const std::scoped_lock lock(books_.mutex);
      part.where->has_given_original = true;
    }
    in = lend(books_, part.where, values);
    if (in->is_original()) tell_of_turns(*part.where, "the program has a named variable's address");
  }
  const CUdeviceptr address = in->slots[part.index].address;
  if (part.where->lone_copy) return address;
  list_address(address, variable_->constant, in, true);
  books_.note_named_address();
  return address;
}

graph_copy owned::copy_for_graph(const module* code, byte_range written) {
  return copy_for_graph(first_site(code), written);
}

graph_copy owned::copy_for_graph(const account::membership& part, byte_range written) {
  claim_.reset();
  const view values = view_at(*part.where);
  graph_copy copy{expose(books_, part.where, values), values.banks, 0};
  copy.address = copy.in.load->slots[part.index].address;
  if (!part.where->lone_copy) list_address(copy.address, variable_->constant, copy.in.load, false);
  if (written.size() == 0 || variable_->is_state) return copy;

  // Another binary may launch the graph unseen. What it writes then is in this load alone.
  const std::scoped_lock lock(books_.mutex);
  ++part.where->layout;
  owner* const writer = values.owner_of(*variable_);
  if (values.banks.empty() && writer == values.thread) {
    part.where->has_given_original = true;
    return copy;
  }
  owner& innermost = values.innermost();
  bind_to_load(innermost, part.where, copy.in.load);
  if (writer != &innermost) return copy;
  value& own = writer->hold(*variable_).own;
  const value before = own;
  for_each_seen(&before, variable_->latest, written,
                [&](byte_range bytes, const piece_ref& seen) { own.assign(bytes, seen); });
  return copy;
}

}  // namespace cbank::runtime
