#include "runtime/owners/isolation.hpp"

#include <algorithm>
#include <map>
#include <thread>

#include "runtime/base/immortal.hpp"
#include "runtime/base/library_pins.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/owners/naming.hpp"

namespace cbank::runtime {
namespace {

struct isolated_binary {
  cbank_binary* binary = nullptr;
  std::thread::id loader = std::this_thread::get_id();
  std::vector<std::string> patterns;
  named_variables chosen;
  bool is_complete = false;
  std::uint64_t changes = 1;
  std::uint64_t matched = 0;  ///< The count of changes for which the next two hold.
  std::shared_ptr<const named_variables> names;
  std::optional<failure> mistake;
};

struct isolated_binaries {
  std::mutex mutex;
  std::map<const cbank_binary*, isolated_binary> all;
  std::uint64_t matchings = 0;
};

std::atomic<bool> is_due{false};

isolated_binaries& known() { return immortal<isolated_binaries>(); }

template <class Change>
void change(const cbank_binary& binary, Change apply) {
  const std::scoped_lock lock(known().mutex);
  const auto found = known().all.find(&binary);
  if (found == known().all.end()) return;
  apply(found->second);
  ++found->second.changes;
  is_due = true;
}

/// Matches the patterns. Pass a copy of the entry, since this runs without the lock.
void match(isolated_binary& isolated) {
  named_variables all = isolated.chosen;
  isolated.mistake.reset();
  for (const std::string& pattern : isolated.patterns) {
    try {
      const cbank_bank_name name{{}, pattern.c_str()};
      named_variables found = choose_variables(*isolated.binary, {&name, 1});
      all.constants.merge(found.constants);
      all.copies.insert(all.copies.end(), found.copies.begin(), found.copies.end());
    } catch (failure& caught) {
      if (isolated.mistake || (caught.code == errc::unknown_name && !isolated.is_complete))
        continue;
      caught.subject = text("CBANK_ISOLATE(\"", printable(pattern), "\")");
      isolated.mistake = caught;
    }
  }
  isolated.names = std::make_shared<const named_variables>(std::move(all));
}

/// Hold the lock.
void publish(isolated_binary& isolated, isolated_binary&& matched) {
  isolated.matched = matched.changes;
  isolated.names = std::move(matched.names);
  isolated.mistake = std::move(matched.mistake);
  isolated.binary->has_wrong_isolation = isolated.mistake.has_value();
  const std::uint64_t count = ++known().matchings;
  for (record* constant : isolated.names->constants) constant->is_isolated = true;
  for (const variable_ref& copy : isolated.names->copies) {
    copy->home->isolation = count;
    copy->home->has_owners = true;
  }
}

/// `cbank run` would take the copies that fill a load for the program's uploads. It knows an
/// isolated variable by this question, which asks for nothing and so is no program's.
void mark_for_watcher(CUdeviceptr variable) {
  driver().cuMemGetAddressRange.attempt(nullptr, nullptr, variable);
}

/// Names the isolated variables of each binary that `is_wanted` takes, all at once: each naming
/// waits for the context.
template <class Test>
void name_isolated(ledger& books, Test is_wanted) {
  std::vector<std::shared_ptr<const named_variables>> wanted;
  std::unique_lock lock(known().mutex);
  for (const auto& [binary, isolated] : known().all) {
    if (isolated.names != nullptr && is_wanted(isolated)) wanted.push_back(isolated.names);
  }
  const std::uint64_t count = known().matchings;
  lock.unlock();
  for (const auto& names : wanted) {
    if (names->copies.empty()) continue;
    const module& first = *names->copies.front()->home;
    const library_pins pins({first.inside_binary()});
    if (first.binary->closed) continue;
    with_subject([&] { return names->label(); }, [&] { name_variables(books, *names); });
    std::vector<CUdeviceptr> originals;
    std::unique_lock noting(books.mutex);
    for (const variable_ref& copy : names->copies) {
      site& where = *books.site_of(*copy->home);
      where.isolation = std::max(where.isolation, count);
      where.has_isolated = true;
      ++where.layout;
      for (const std::size_t index : where.named) {
        if (where.members[index].declared == copy.get())
          originals.push_back(where.original->slots[index].address);
      }
    }
    noting.unlock();
    const relaxed_capture relaxed;
    std::ranges::for_each(originals, mark_for_watcher);
  }
}

void end_isolation(const cbank_binary& binary) {
  const std::scoped_lock lock(known().mutex);
  const auto ended = known().all.extract(&binary);
  if (!ended || ended.mapped().names == nullptr) return;
  // One of cbank's constants may live on in other binaries.
  for (record* constant : ended.mapped().names->constants) {
    constant->is_isolated = std::ranges::any_of(known().all, [&](const auto& other) {
      return other.second.names != nullptr && other.second.names->constants.contains(constant);
    });
  }
}

}  // namespace

void isolate(cbank_binary& binary, std::span<const char* const> patterns) {
  {
    const std::scoped_lock lock(known().mutex);
    known().all[&binary].binary = &binary;
  }
  change(binary, [&](isolated_binary& isolated) {
    for (const char* pattern : patterns)
      isolated.patterns.emplace_back(pattern != nullptr ? pattern : "");
  });
}

void isolate(cbank_binary& binary, named_variables chosen) {
  isolate(binary, std::span<const char* const>());
  change(binary, [&](isolated_binary& isolated) {
    isolated.chosen = std::move(chosen);
    isolated.is_complete = true;
  });
}

void end_binary(cbank_binary& binary) noexcept {
  // At the exit, other threads and later destructors may still use its banks.
  if (cuda_may_be_gone() || binary.closed.exchange(true)) return;
  end_isolation(binary);
  guarded("bank", [&] { close_sites_of(binary); });
  catalogue::instance().close_binary(binary);
}

void note_registration(const cbank_binary& binary) {
  change(binary, [](isolated_binary&) {});
}

void note_complete(const cbank_binary& binary) {
  change(binary, [](isolated_binary& isolated) { isolated.is_complete = true; });
}

void settle_isolation() {
  if (!is_due.load(std::memory_order_acquire)) return;
  const auto is_stale = [](const auto& entry) {
    return entry.second.matched != entry.second.changes;
  };
  for (std::unique_lock lock(known().mutex);;) {
    // Another thread may be in the middle of a library's constructors.
    const auto found = std::ranges::find_if(known().all, [&](const auto& entry) {
      return is_stale(entry) &&
             (entry.second.is_complete || entry.second.loader == std::this_thread::get_id());
    });
    if (found == known().all.end()) {
      is_due = std::ranges::any_of(known().all, is_stale);
      return;
    }
    isolated_binary copy = found->second;
    lock.unlock();
    {
      const library_pins pins({reinterpret_cast<const void*>(copy.binary->cudart.find_address)});
      if (!copy.binary->closed) match(copy);
    }
    lock.lock();
    const auto still = known().all.find(copy.binary);
    if (still == known().all.end() || still->second.matched >= copy.changes) continue;
    if (copy.binary->closed) {
      known().all.erase(still);
    } else {
      publish(still->second, std::move(copy));
    }
  }
}

void require_right_isolation(const cbank_binary* binary) {
  if (binary == nullptr || !binary->has_wrong_isolation.load(std::memory_order_relaxed)) return;
  const std::scoped_lock lock(known().mutex);
  const auto found = known().all.find(binary);
  if (found == known().all.end()) return;
  if (std::optional<failure> mistake = found->second.mistake) throw std::move(*mistake);
}

std::shared_ptr<site> site_for(ledger& books, module& code) {
  std::unique_lock lock(books.mutex);
  std::shared_ptr<site> where = books.site_of(code);
  if (where->isolation >= code.isolation) return where;
  lock.unlock();
  name_isolated(books,
                [&](const isolated_binary& isolated) { return isolated.binary == code.binary; });
  return where;
}

void isolate_in(ledger& books, record& constant) {
  name_isolated(books, [&](const isolated_binary& isolated) {
    return isolated.names->constants.contains(&constant);
  });
}

}  // namespace cbank::runtime
