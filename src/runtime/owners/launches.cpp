#include "runtime/owners/launches.hpp"

#include <algorithm>

#include "runtime/owners/exposure.hpp"
#include "runtime/owners/habits.hpp"
#include "runtime/owners/isolation.hpp"
#include "runtime/owners/loads.hpp"
#include "runtime/owners/nodes.hpp"
#include "runtime/owners/scopes.hpp"
#include "runtime/owners/use.hpp"
#include "symbols/names.hpp"

namespace cbank::runtime {
namespace {

/// Captures a copy from the original for each shared variable that a graph or an address may write.
/// Such a write would miss a load that was exposed later.
void capture_changing(ledger& books, const site& where, site_load& in, const queue& on) {
  std::vector<std::size_t> changing;
  std::unique_lock lock(books.mutex);
  for (std::size_t i = 0; i < where.members.size(); ++i) {
    if (!where.members[i].of->is_named && where.members[i].of->is_changing()) changing.push_back(i);
  }
  lock.unlock();
  for (const std::size_t i : changing) {
    record& constant = where.members[i].of->constant;
    list_address(in.slots[i].address, constant, in.shared_from_this(), false);
    driver().cuMemcpyAsync(in.slots[i].address, where.original->slots[i].address, constant.size,
                           on.stream);
  }
}

class routed_launch {
 public:
  routed_launch(const launch_call& call, const kernel_meaning& meaning, scratch& room)
      : call_(call), meaning_(meaning), room_(room), needs_(room), kernels_(room), kept_(room) {}

  void run(const launcher& perform) {
    std::pmr::vector<bank_chain> banks(room_);
    for (const kernel* named : meaning_.kernels) banks.push_back(banks_for(*named->home, room_));
    const launch_queue on(binding_for(*meaning_.kernels.front()->home), call_.stream,
                          std::ranges::all_of(banks, &bank_chain::empty));
    ledger& books = ledger_of(on->owner);
    sweep_if_due(books);
    for (std::size_t i = 0; i < banks.size(); ++i) add_site(books, *meaning_.kernels[i], banks[i]);
    if (needs_.empty()) return perform({meaning_.original});
    const std::shared_ptr<site> first = needs_.front().where;
    for_each_argument_pointer(books, *first, needs_.front().values.banks, *kernels_.front(),
                              call_.arguments,
                              [&](const copy_address& found) { add_argument(books, found); });
    if (on->capturing) return capture(books, *on, perform);
    use held(books, needs_, *on, room_);
    perform(target());
    held.finish();
    if (needs_.size() == 1 && kept_.empty()) form_habit(books, needs_.front(), *on);
  }

 private:
  void add_site(ledger& books, const kernel& named, bank_chain banks) {
    std::shared_ptr<site> where = site_of_kernel(books, named);
    if (where == nullptr || (meaning_.kernels.size() > 1 && !runs_on(books, *where, named))) return;
    if (call_.is_by_driver && banks.empty() && meaning_.in != nullptr &&
        meaning_.in->where.lock() == where) {
      const std::scoped_lock lock(books.mutex);
      kept_.assign(meaning_.in->banks.begin(), meaning_.in->banks.end());
      banks = chain_of(kept_, room_);
    }
    needs_.push_back({.where = std::move(where), .values = books.view_of(banks)});
    kernels_.push_back(&named);
  }

  /// The address may have been taken by another owner. Then this one's bytes go to that load.
  void add_argument(ledger& books, const copy_address& found) {
    auto known = std::ranges::find(needs_, found.where, &need::where);
    if (known == needs_.end()) {
      known = needs_.insert(known, {.where = found.where,
                                    .values = books.view_of(banks_for(*found.where->code, room_))});
    }
    if (known->anchor != nullptr && known->anchor != found.in.get()) {
      fail(errc::bank, "its arguments have addresses that two owners took in one module, such as ",
           found.constant->name(), "'s. Take them all in one scope");
    }
    known->anchor = found.in.get();
    require_pointers_fit(books, *known);
  }

  kernel_target target() const {
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
      site_load* const in = needs_[i].chosen;
      // The driver cannot be given the stub.
      const bool is_renamed = call_.is_by_driver && meaning_.original != call_.name;
      if (in == nullptr || (in->is_original() && !is_renamed)) continue;
      return {meaning_.original, function_in(*needs_[i].where, *in, *kernels_[i]),
              in->kernels[kernels_[i]->index].handle};
    }
    return {meaning_.original};
  }

  void capture(ledger& books, const queue& on, const launcher& perform) {
    std::vector<exposure> loads;
    for (need& wanted : needs_) {
      loads.push_back(expose(books, wanted.where, wanted.values, wanted.anchor));
      wanted.chosen = loads.back().load.get();
    }
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
      site_load& in = *needs_[i].chosen;
      catalogued_target(*needs_[i].where, in, *kernels_[i], meaning_.original);
      if (!in.is_original()) capture_changing(books, *needs_[i].where, in, on);
    }
    perform(target());
    // The first is the kernel's own, whose banks the node keeps.
    for (std::size_t i = needs_.size(); i-- > 0;)
      bind_captured(loads[i], needs_[i].values.banks, on);
  }

  const launch_call& call_;
  const kernel_meaning& meaning_;
  scratch& room_;
  std::pmr::vector<need> needs_;
  std::pmr::vector<const kernel*> kernels_;  ///< Those of the first needs.
  std::pmr::vector<std::shared_ptr<owner>> kept_;
};

}  // namespace

bool is_being_captured(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return stream != CU_STREAM_LEGACY &&
         driver().cuStreamIsCapturing.attempt(stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

binding launch_queue::enter_context_of(CUstream stream, binding bound) {
  CUcontext other = foreign_context_of(stream, bound);
  if (other == nullptr) return bound;
  elsewhere_.emplace(other);
  return current_binding();
}

void require_pointers_fit(ledger& books, const need& wanted) {
  std::unique_lock lock(books.mutex);
  const site_load* const target = pointer_target(*wanted.where, wanted.values);
  if (target == nullptr || target == wanted.anchor) return;
  const record& named = wanted.where->members[wanted.where->named.front()].of->constant;
  lock.unlock();
  fail(errc::bank, "the program has stored a pointer into the module of ", named.name(),
       ", and this work is bound to another owner's load of it. Store the pointer before any "
       "graph is made or address is kept, or store it in each bank");
}

void route_launch(const launch_call& call, const launcher& perform) {
  settle_isolation();
  const plain_meaning* const recent = recent_meaning(call.name);
  if (recent != nullptr && recent->only == nullptr) return perform({call.name});
  if (recent != nullptr && !has_named_addresses()) {
    const kernel& only = *recent->only;
    const void* const original = recent->original;
    require_right_isolation(only.home->binary);
    if (only.home->has_owners) {
      if (launch_as_before(only, original, call.stream, perform)) return;
    } else if (!is_being_captured(call.stream)) {
      if (const unrouted plain(*only.home); plain) return perform({original});
    }
  }
  scratch room;
  const kernel_meaning meaning(call.name, room);
  if (meaning.kernels.empty()) return perform({call.name});
  const kernel& first = *meaning.kernels.front();
  require_right_isolation(first.home->binary);
  if (!has_named_addresses() && !is_being_captured(call.stream) &&
      run_unrouted(
          std::span(meaning.kernels), [](const kernel* named) { return named->home; },
          [&] { perform({meaning.original}); })) {
    return;
  }
  with_subject([&] { return symbols::source_name(first.symbol); },
               [&] { routed_launch(call, meaning, room).run(perform); });
}

}  // namespace cbank::runtime
