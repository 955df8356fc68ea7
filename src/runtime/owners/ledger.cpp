#include "runtime/owners/ledger.hpp"

#include <pthread.h>

#include <algorithm>

#include "runtime/base/immortal.hpp"
#include "runtime/owners/loads.hpp"

namespace cbank::runtime {
namespace {

struct open_ledgers {
  std::mutex mutex;
  std::vector<std::shared_ptr<ledger>> all;
};

struct thread_in_context {
  std::uint64_t context;
  std::shared_ptr<const std::atomic<bool>> dropped;
  std::shared_ptr<owner> values;
};

/// A plain pointer, so that it can be read in any destructor.
thread_local std::vector<thread_in_context>* thread_owners = nullptr;

/// Not a thread_local: to register its destructor takes the loader's lock, whose holder may be
/// waiting for this call.
struct end_of_thread {
  end_of_thread() {
    stay_loaded();
    const auto end = [](void*) {
      ++own_holdings;
      if (!inherited_cuda()) delete std::exchange(thread_owners, nullptr);
    };
    if (pthread_key_create(&key, end) != 0) throw std::bad_alloc();
  }

  pthread_key_t key{};
};

std::atomic<int> ledgers_with_named_addresses{0};

owner* find_this_thread(std::uint64_t context) {
  if (thread_owners == nullptr) return nullptr;
  const auto found = std::ranges::find(*thread_owners, context, &thread_in_context::context);
  return found != thread_owners->end() ? found->values.get() : nullptr;
}

bool is_in_use(const load_ref& in) { return in->has_writer || in->readers != 0; }

/// Breaks the cycles of shared pointers among sites, accounts, owners and loads, and unloads.
void close_site(ledger& books, site& ending) {
  std::unique_lock lock(books.mutex);
  ++ending.layout;
  ending.is_closed = true;
  ending.spare.clear();
  for (backoff wait; is_in_use(ending.original) || std::ranges::any_of(ending.extra, is_in_use);) {
    lock.unlock();
    wait();
    lock.lock();
  }
  const std::vector<load_ref> loads = ending.extra;
  for (const load_ref& in : std::exchange(ending.exposed, {})) in->banks.clear();
  for (const site::member& member : ending.members) {
    account& variable = *member.of;
    std::erase_if(variable.sites, [&](const auto& part) { return part.where.get() == &ending; });
    variable.version = 0;
    if (variable.sites.empty() && variable.constant.made_by == origin::plain)
      books.accounts.erase(&variable.constant);
  }
  lock.unlock();
  if (loads.empty()) return;
  for (const load_ref& in : loads) leave_copies(books, ending, *in);
  const relaxed_capture relaxed;
  if (!books.where->has_ended()) {
    // CUDA does not promise that an unload waits.
    const context_scope inside(books.where->handle);
    wait_for_context();
  }
  for (const load_ref& in : loads) unload(*in);
}

template <class Test>
void close_sites(ledger& books, Test is_ending) {
  const std::scoped_lock alone(books.changing);
  std::vector<std::shared_ptr<site>> ending;
  {
    const std::scoped_lock lock(books.mutex);
    std::erase_if(books.sites, [&](const auto& known) {
      if (is_ending(*known.first)) ending.push_back(known.second);
      return is_ending(*known.first);
    });
  }
  for (const auto& where : ending) close_site(books, *where);
}

}  // namespace

ledger::~ledger() {
  if (has_named_address_) --ledgers_with_named_addresses;
}

// It counts first, so that no thread returns before the count shows this ledger.
void ledger::note_named_address() noexcept {
  if (has_named_address_) return;
  ++ledgers_with_named_addresses;
  if (has_named_address_.exchange(true)) --ledgers_with_named_addresses;
}

bool has_named_addresses() noexcept {
  return ledgers_with_named_addresses.load(std::memory_order_relaxed) != 0;
}

const std::shared_ptr<account>& ledger::account_of(record& constant, residence& copies) {
  std::shared_ptr<account>& known = accounts[&constant];
  if (known == nullptr || known->generation != constant.generation) {
    if (known != nullptr) known->sites.clear();
    known = std::make_shared<account>(constant, copies.shared(), constant.generation.load());
  }
  return known;
}

std::shared_ptr<site> ledger::new_site(std::shared_ptr<module> code) {
  auto fresh = std::make_shared<site>();
  fresh->books = weak_from_this();
  fresh->original = std::make_shared<site_load>();
  fresh->original->where = fresh;
  fresh->original->is_pooled = true;
  fresh->pool = {fresh->original};
  --fresh->room_in_pool;
  if (code != nullptr && code->binary != nullptr) {
    fresh->original->cudart = code->original.cudart;
    fresh->original->kernels = std::vector<loaded_kernel>(code->kernels.size());
    fresh->parameters.resize(code->kernels.size());
  }
  fresh->code = std::move(code);
  return fresh;
}

const std::shared_ptr<site>& ledger::site_of(module& code) {
  const auto known = sites.find(&code);
  if (known != sites.end()) return known->second;
  return sites.emplace(&code, new_site(code.shared_from_this())).first->second;
}

view ledger::view_of(bank_chain banks) {
  return {banks, find_this_thread(where->id), outside.get()};
}

owner& ledger::this_thread() {
  if (owner* const known = find_this_thread(where->id)) return *known;
  if (thread_owners == nullptr) {
    const pthread_key_t key = immortal<end_of_thread>().key;
    thread_owners = new std::vector<thread_in_context>();
    pthread_setspecific(key, thread_owners);
  }
  std::erase_if(*thread_owners, [](const thread_in_context& old) { return old.dropped->load(); });
  return *thread_owners->emplace_back(where->id, where->dropped, std::make_shared<owner>()).values;
}

ledger& ledger_of(context& current) {
  thread_local std::pair<std::uint64_t, ledger*> last{no_context, nullptr};
  if (last.first == current.id) return *last.second;
  auto& open = immortal<open_ledgers>();
  std::unique_lock lock(open.mutex);
  const auto found =
      std::ranges::find(open.all, &current, [](const auto& known) { return known->where.get(); });
  if (found != open.all.end()) return *(last = {current.id, found->get()}).second;
  ledger& fresh = *open.all.emplace_back(std::make_shared<ledger>(current));
  lock.unlock();
  close_ended_ledgers();  // A new context is the only way for them to pile up.
  return fresh;
}

std::vector<std::shared_ptr<ledger>> all_ledgers() {
  auto& open = immortal<open_ledgers>();
  const std::scoped_lock lock(open.mutex);
  return open.all;
}

void close_ended_ledgers() {
  for (const std::shared_ptr<ledger>& books : all_ledgers()) {
    if (!books->where->has_ended()) continue;
    close_sites(*books, [](const module&) { return true; });
    {
      const std::scoped_lock lock(books->mutex);
      for (const auto& [constant, variable] : books->accounts) variable->sites.clear();
    }
    auto& open = immortal<open_ledgers>();
    const std::scoped_lock lock(open.mutex);
    std::erase(open.all, books);
  }
}

void close_sites_of(const cbank_binary& binary) {
  for (const std::shared_ptr<ledger>& books : all_ledgers())
    close_sites(*books, [&](const module& code) { return code.binary == &binary; });
}

void tell_of_turns(site& where, std::string_view why) {
  if (where.has_told.exchange(true)) return;
  if (const auto listener = listener_for_turns.load()) return listener(*where.code, why);
  if (!is_set("CBANK_VERBOSE", "1")) return;
  const std::shared_ptr<ledger> books = where.books.lock();
  std::unique_lock lock(books->mutex);
  if (where.named.empty()) return void(where.has_told = false);
  const record& first = where.members[where.named.front()].of->constant;
  lock.unlock();
  print_warnings(text("cbank: the kernels that can read ", printable(first.name()),
                      " take turns on one load, because ", why, "\n"));
}

}  // namespace cbank::runtime
