#include "runtime/owners/lone_copies.hpp"

#include <algorithm>

#include "runtime/model/catalogue.hpp"
#include "runtime/owners/use.hpp"

namespace cbank::runtime {
namespace {

bool is_at(const account::membership& part, const device_copy& copy) {
  const std::optional<device_copy>& lone = part.where->lone_copy;
  return lone ? lone->address == copy.address && lone->serial == copy.serial
              : part.where->original->slots[part.index].address == copy.address;
}

/// From then on a launch of any of the module's kernels leads to its site. A driver before 12.4
/// cannot list them.
void catalogue_kernels(const std::shared_ptr<module>& code, const context& current) {
  auto& attached = static_cast<cbank_attachment&>(*code);
  const std::scoped_lock lock(attached.mutex);
  if (attached.has_ended) return;
  if (attached.kernels.empty()) attached.kernels.emplace_back(&attached, nullptr, "");
  const auto add = [&](const void* handle, std::uint64_t context) {
    catalogue::instance().add_handle(handle,
                                     {&attached.kernels.front(), handle, context, {}, code});
  };
  void* const loaded = attached.original.handle;
  if (attached.original.kind == CBANK_MODULE) {
    for (CUfunction function : functions_of(static_cast<CUmodule>(loaded))) {
      add(function, current.id);
    }
  } else {
    for (CUkernel handle : kernels_of(static_cast<CUlibrary>(loaded))) {
      CUfunction function = nullptr;
      driver().cuKernelGetFunction(&function, handle);
      add(handle, no_context);
      add(function, current.id);
    }
  }
  attached.has_owners = true;
}

std::shared_ptr<site> lone_site(ledger& books, const std::shared_ptr<account>& variable,
                                const device_copy& copy, const device_variables& known) {
  const auto attached = std::ranges::find(known.attached, copy.serial, &variable::serial);
  const bool is_attached = attached != known.attached.end();
  std::shared_ptr<site> fresh =
      books.new_site(is_attached ? (*attached)->home->shared_from_this() : nullptr);
  fresh->lone_copy = copy;
  fresh->is_surveyed = fresh->has_owners = true;
  fresh->has_isolated = variable->constant.is_isolated;
  fresh->members = {{variable, nullptr, false}};
  fresh->named.push_back(0);
  fresh->original->slots.push_back({copy.address});
  fresh->original->is_exposed = fresh->original->is_ready = true;
  fresh->original->pins = fresh->original->loan = std::make_shared<char>();
  fresh->exposed = {fresh->original};
  if (is_attached) {
    books.sites[fresh->code.get()] = fresh;
    books.has_attached = true;
  }
  return fresh;
}

void fill_now(ledger& books, std::span<need> needs, scratch& room) {
  const queue on(books.where->own_stream());
  use(books, needs, on, room).finish();
  on.wait();
}

}  // namespace

void follow_copies(ledger& books, const claimed& constant) {
  std::unique_lock lock(books.mutex);
  const std::shared_ptr<account> variable = books.account_of(*constant.constant, *constant.state);
  if (variable->version >= constant.version) return;
  lock.unlock();
  const relaxed_capture relaxed;
  const device_variables known = catalogue::instance().variables_of(*constant.constant);
  const std::span copies(constant.copies->begin(), first_extra_in(*constant.copies));
  for (const variable_ref& attached : known.attached) {
    if (std::ranges::count(copies, attached->serial, &device_copy::serial) != 0)
      catalogue_kernels(attached->home->shared_from_this(), *books.where);
  }

  scratch room;
  std::pmr::vector<need> needs(room);
  lock.lock();
  if (variable->version >= constant.version) return;
  const auto is_routed = [&](const device_copy& copy) {
    return std::ranges::any_of(variable->sites, [&](const account::membership& part) {
      return !part.where->lone_copy && is_at(part, copy);
    });
  };
  std::vector<account::membership> sites = variable->sites;
  std::erase_if(sites, [&](const account::membership& part) {
    site& where = *part.where;
    where.is_closed = where.lone_copy && std::ranges::none_of(copies, [&](const device_copy& copy) {
                        return is_at(part, copy) && !is_routed(copy);
                      });
    if (where.is_closed && where.code != nullptr) books.sites.erase(where.code.get());
    return where.is_closed;
  });
  for (const device_copy& copy : copies) {
    if (std::ranges::none_of(sites, [&](const auto& part) { return is_at(part, copy); }))
      sites.push_back({lone_site(books, variable, copy, known), 0});
  }
  // A copy that has joined was filled from a sibling, which may have had any owner's value.
  for (const account::membership& part : sites) {
    if (!part.where->lone_copy || !part.where->original->slots[0].holds.empty()) continue;
    needs.push_back({.where = part.where, .values = {{}, nullptr, books.outside.get()}});
  }
  variable->sites = std::move(sites);
  lock.unlock();
  if (!needs.empty()) fill_now(books, needs, room);
  lock.lock();
  variable->version = std::max(variable->version, constant.version);
}

void follow_new_libraries(context& current) {
  if (!catalogue::instance().has_binaries()) return;
  ledger& books = ledger_of(current);
  const std::uint64_t arrivals = catalogue::instance().arrivals();
  if (books.arrivals == arrivals) return;
  for (record* constant : catalogue::instance().loaded()) {
    const residence* const state = find_residence(*constant, current);
    if (state == nullptr || !state->has_owners(*constant)) continue;
    try {
      follow_copies(books, claim_to_read(*constant, current, false));
    } catch (const failure&) {
      continue;  // It reports that at its own next use.
    }
  }
  books.arrivals = arrivals;
}

void follow_copies_everywhere(record& constant) {
  if (!catalogue::instance().has_binaries() || cuda_may_be_gone()) return;
  for_each_known_context([&](context& inside) {
    const residence* const state = find_residence(constant, inside);
    if (state != nullptr && state->has_owners(constant))
      follow_copies(ledger_of(inside), claim_to_read(constant, inside, false));
  });
}

std::shared_ptr<site> attached_site(ledger& books, const module& code) {
  const std::scoped_lock lock(books.mutex);
  const auto found = books.sites.find(&code);
  if (found == books.sites.end()) return nullptr;
  found->second->has_seen_launch = true;
  return found->second;
}

void fill_unseen_modules(ledger& books, const owner& bank, const view& values) {
  if (!books.has_attached) return;
  for (const auto& [named, held] : bank.holdings) {
    record& constant = *named;
    if (!constant.takes_modules || constant.generation != held.generation) continue;
    const claimed copies = claim_to_read(constant, *books.where, false);
    follow_copies(books, copies);
    scratch room;
    std::pmr::vector<need> needs(room);
    std::unique_lock lock(books.mutex);
    const account& variable = *books.account_of(constant, *copies.state);
    for (const account::membership& part : variable.sites) {
      const site& where = *part.where;
      if (!where.lone_copy || where.code == nullptr || where.has_seen_launch) continue;
      const need wanted{.where = part.where, .values = values, .only_fills = true};
      if (lacks_value(wanted, *where.original, 0)) needs.push_back(wanted);
    }
    lock.unlock();
    if (needs.empty()) continue;
    wait_for_context();
    fill_now(books, needs, room);
  }
}

}  // namespace cbank::runtime
