#include "runtime/owners/bank.hpp"

#include "runtime/copies/lookup.hpp"
#include "runtime/owners/exposure.hpp"
#include "runtime/owners/isolation.hpp"
#include "runtime/owners/loads.hpp"
#include "runtime/owners/naming.hpp"
#include "runtime/owners/owned.hpp"
#include "runtime/owners/scopes.hpp"

namespace cbank::runtime {
namespace {

[[noreturn]] void fail_for_absence(const named_variables& names) {
  if (names.copies.empty()) {
    fail(errc::no_code,
         "no .cu file declares it and no module is attached, so no device has a copy");
  }
  const variable& first = *names.copies.front();
  const lookup found = find_variable(first.home->original, first);
  if (found) fail(errc::invalid_argument, "it is const, so a bank has nothing to keep apart");
  fail(errc::no_code, cannot_load(found.status)
                          ? "the program has no code for this GPU that holds it"
                          : "no kernel uses it, and the device linker has dropped it");
}

}  // namespace

template <class Work>
void bank::end_on_failure(Work work) try {
  work();
} catch (failure& caught) {
  if (caught.subject.empty()) caught.subject = label;
  if (books != nullptr) static_cast<void>(guarded("bank", [&] { end(); }));
  throw;
}

bank::bank(cbank_binary& maker, std::span<const cbank_bank_name> names) : binary(maker) {
  current_binding(binary.cudart.select_device);
  settle_isolation();
  require_right_isolation(&binary);
  const relaxed_capture relaxed;
  const named_variables chosen = choose_variables(binary, names);
  end_on_failure([&] {
    for (const auto& where : start(chosen)) take_home(where);
  });
}

bank::bank(cbank_binary& maker, const named_variables& chosen) : binary(maker) {
  settle_isolation();
  const relaxed_capture relaxed;
  end_on_failure([&] { start(chosen); });
}

std::set<std::shared_ptr<site>> bank::start(const named_variables& chosen) {
  label = chosen.label();
  context& current = current_context();
  driver().cuCtxGetDevice(&device_);
  books = ledger_of(current).shared_from_this();
  for (record* constant : chosen.constants) {
    if (constant->made_by != origin::plain)
      with_name_of(*constant, [&] { require_no_foreign_copy(binary, *constant); });
  }
  sweep(*books);
  std::set<std::shared_ptr<site>> sites;
  for (const variable_ref& copy : chosen.copies) sites.insert(site_for(*books, *copy->home));
  name_variables(*books, chosen);
  bool has_waited = false;
  for (record* constant : chosen.constants) {
    if (residence_of(*constant, current).has_owners(*constant)) start_values(*constant, has_waited);
  }
  if (values->holdings.empty()) fail_for_absence(chosen);
  for (const variable_ref& copy : chosen.copies) {
    if (values->holdings.contains(copy->constant)) names_[copy->home].push_back(copy->constant);
  }
  std::erase_if(sites, [&](const auto& where) { return !names_.contains(where->code.get()); });
  const std::scoped_lock lock(books->mutex);
  for (const auto& where : sites) values->tenancy_at(where);
  return sites;
}

bank::~bank() {
  static_cast<void>(guarded("bank::~bank", [&] { end(); }));
}

void bank::start_values(record& constant, bool& has_waited) {
  const queue on(books->where->own_stream());
  const bank* const enclosing = bank_in(*books, constant);
  owner* const outer = enclosing != nullptr ? enclosing->values.get() : nullptr;
  owned seen(constant, on, bank_chain(&outer, outer != nullptr ? 1 : 0));
  account& variable = seen.variable();
  holding start{variable.generation};
  start.leases = std::make_shared<residence>();
  const bool is_on_device = seen.may_be_changed_unseen();
  if (is_on_device && !std::exchange(has_waited, true)) wait_for_context();
  if (variable.is_state) {
    start.state = seen.copy_of_cell();
    on.wait();
  }
  piece whole;
  if (is_on_device && !variable.is_state) {
    whole.bytes.resize(constant.size);
    seen.read(false, [&](CUdeviceptr from) {
      download(whole.bytes.data(), from, constant.size, on.stream);
    });
  }

  const std::scoped_lock lock(books->mutex);
  const value* const inherited = seen.values().value_of(variable);
  byte_map<bool> has_value = variable.uploaded;
  if (inherited != nullptr) {
    inherited->runs().for_each(
        variable.whole(), [&](byte_range part, const piece_ref&) { has_value.assign(part, true); });
  }
  has_value.for_each(variable.whole(), [&](byte_range bytes, bool) {
    for_each_seen(inherited, variable.latest, bytes,
                  [&](byte_range part, const piece_ref& last) { start.own.assign(part, last); });
  });
  if (!whole.bytes.empty()) {
    whole.needs = std::make_shared<value>(start.own);
    start_with(start.own, std::make_shared<const piece>(std::move(whole)), has_value);
  }
  values->holdings[&constant] = std::move(start);
  for (const account::membership& part : variable.sites) {
    if (site_load* const target = pointer_target(*part.where, seen.values()))
      values->tenancy_at(part.where).by_pointer = target->shared_from_this();
  }
}

void bank::take_home(const std::shared_ptr<site>& where) {
  std::unique_lock lock(books->mutex);
  owner* const alone = values.get();
  if (needs_original(*where, books->view_of({&alone, 1}))) return;
  lock.unlock();
  load_ref home = take_load(*books, where);
  lock.lock();
  tenancy& tenant = values->tenancy_at(where);
  keep_load(tenant, home);
  tenant.home = std::move(home);
}

void bank::end() {
  if (books->where->has_ended()) return close_ended_ledgers();
  const relaxed_capture relaxed;
  context_scope inside(books->where->handle);
  std::vector<std::shared_ptr<site>> sites;
  std::unique_lock lock(books->mutex);
  for (auto& [key, tenant] : values->tenancies) {
    if (std::shared_ptr<site> where = tenant.where.lock()) sites.push_back(std::move(where));
  }
  values->has_ended = true;
  for (const auto& where : sites) release_kept_loads(*where, values->tenancy_at(where));
  lock.unlock();
  sweep(*books);
  lock.lock();
  const bool has_graphs = values.use_count() != 1;
  for (auto& [constant, held] : values->holdings) {
    if (!has_graphs) held = {held.generation};
  }
  lock.unlock();
  if (was_entered) wait_for_context();
  for (const auto& where : sites) trim_spare_loads(*books, *where);
  inside.restore();
}

void bank::require_usable() const {
  if (is_abandoned) fail(errc::bank, "the bank was destroyed while this scope was in it");
  if (binary.closed) fail(errc::bank, "the library that made the bank has been unloaded");
  if (current_binding(binary.cudart.select_device).state == books->where.get()) return;
  if (books->where->has_ended()) {
    fail(errc::bank,
         "the bank's constants went with a device reset, or with their context. Make a new bank");
  }
  CUdevice current = 0;
  driver().cuCtxGetDevice(&current);
  if (current == device_) fail(errc::bank, "the bank was made in another context of this device");
  fail(errc::bank, "the bank was made on device ", device_, ", and device ", current,
       " is current. Call cudaSetDevice first, or make a bank for each device");
}

std::span<record* const> bank::names_in(const module& code) const noexcept {
  if (code.binary == nullptr) {
    record* const& attached = code.variables.front().constant;
    return {&attached, values->holdings.contains(attached) ? 1U : 0U};
  }
  const auto found = names_.find(&code);
  return found != names_.end() ? found->second : std::span<record* const>();
}

}  // namespace cbank::runtime
