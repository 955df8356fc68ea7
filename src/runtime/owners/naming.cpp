#include "runtime/owners/naming.hpp"

#include <algorithm>
#include <forward_list>
#include <map>
#include <ranges>

#include "runtime/copies/joining.hpp"
#include "runtime/owners/addresses.hpp"
#include "runtime/owners/lone_copies.hpp"
#include "runtime/owners/survey.hpp"

namespace cbank::runtime {
namespace {

/// A variable that is about to be named.
struct newcomer {
  std::shared_ptr<account> of;
  CUdeviceptr address = 0;  ///< Of a copy that has its value.
  bool is_state = false;
  piece_ref bytes = {};
};

class naming {
 public:
  naming(ledger& books, const named_variables& names) : books_(books), names_(names) {}

  void run() {
    find_newcomers();
    if (newcomers_.empty() && sites_.empty()) return;
    const std::scoped_lock alone(books_.changing);
    std::unique_lock lock(books_.mutex);
    std::erase_if(newcomers_, [](const auto& entry) { return entry.second.of->is_named; });
    for (const auto& [constant, arrival] : newcomers_) {
      for (const account::membership& part : arrival.of->sites) sites_.insert(part.where);
    }
    lock.unlock();
    for (const auto& where : sites_) route_launches(*where);
    for (const auto& [constant, arrival] : newcomers_) pauses_.emplace_front(*arrival.of->copies);
    // Every write has arrived then, and every kernel that has no mark has ended.
    wait_for_context();
    for (auto& [constant, arrival] : newcomers_) {
      if (!arrival.is_state) arrival.bytes = read_value(arrival);
    }
    for (const auto& where : sites_) look_for_pointers(where);
    publish();
  }

 private:
  void find_newcomers() {
    context& current = *books_.where;
    for (const variable_ref& copy : names_.copies) {
      const std::shared_ptr<site> where = survey(books_, *copy->home);
      const std::scoped_lock lock(books_.mutex);
      if (!where->has_owners) sites_.insert(where);
      const auto member = std::ranges::find(where->members, copy.get(), &site::member::declared);
      if (member == where->members.end() || member->of->is_named) continue;
      // Nothing writes a `const __device__` variable, so each load has the right one.
      if (copy->kind == variable_kind::device && !member->is_state) continue;
      const auto index = static_cast<std::size_t>(member - where->members.begin());
      newcomers_.try_emplace(copy->constant, member->of, where->original->slots[index].address,
                             member->is_state);
    }
    for (record* constant : names_.constants) {
      if (constant->made_by == origin::plain) continue;
      if (residence_of(*constant, current).has_owners(*constant)) continue;
      try {
        const claimed copies = claim_to_read(*constant, current, false);
        const std::scoped_lock lock(books_.mutex);
        newcomers_.try_emplace(constant, books_.account_of(*constant, *copies.state));
      } catch (const failure& caught) {
        if (caught.code != errc::no_code) throw;
      }
    }
  }

  static void route_launches(const site& where) {
    if (where.code == nullptr) return;
    where.code->has_owners = true;
    for (backoff wait; where.code->unrouted != 0;) wait();
  }

  piece_ref read_value(const newcomer& arrival) const {
    residence& state = *arrival.of->copies;
    piece whole{.bytes = std::vector<std::byte>(arrival.of->constant.size)};
    std::unique_lock lock(state.mutex);
    const std::shared_ptr<const copy_list> copies = state.copies;
    lock.unlock();
    const CUdeviceptr from = arrival.address != 0 ? arrival.address : copies->front().address;
    download(whole.bytes.data(), from, whole.bytes.size(), books_.where->own_stream());
    lock.lock();
    if (state.extension_owner) whole.needs = state.extension_owner->hand_over();
    return std::make_shared<const piece>(std::move(whole));
  }

  bool will_be_named(const site::member& member) const {
    return member.of->is_named || newcomers_.contains(&member.of->constant);
  }

  /// Why every launch has to run on the original, or nothing.
  std::string obstacle_in(const site& where) const {
    if (!where.hidden_state.empty()) return where.hidden_state;
    for (const site::member& member : where.members) {
      if (!member.is_state || will_be_named(member)) continue;
      return text("their module has the __device__ variable ", printable(member.declared->name()),
                  ", which is not named");
    }
    return {};
  }

  /// An initialiser or an upload may have put a named variable's address in another variable.
  void look_for_pointers(const std::shared_ptr<site>& where) {
    if (where->lone_copy || !obstacle_in(*where).empty()) return;
    byte_map<bool> targets;
    for (std::size_t i = 0; i < where->members.size(); ++i) {
      const CUdeviceptr address = where->original->slots[i].address;
      if (newcomers_.contains(&where->members[i].of->constant))
        targets.assign({address, address + where->members[i].declared->size}, true);
    }
    constexpr std::size_t chunk = std::size_t{1} << 17U;
    std::vector<std::uint64_t> words;
    for (std::size_t i = 0; i < where->members.size() && !targets.empty(); ++i) {
      const variable& holder = *where->members[i].declared;
      const std::size_t count = holder.size / sizeof(std::uint64_t);
      if (count == 0 || (holder.kind == variable_kind::device && holder.is_generated())) continue;
      for (std::size_t first = 0; first < count; first += chunk) {
        words.resize(std::min(chunk, count - first));
        download(words.data(), where->original->slots[i].address + first * sizeof words[0],
                 words.size() * sizeof words[0], books_.where->own_stream());
        for (const std::uint64_t target : words)
          targets.for_each({target, target + 1},
                           [&](byte_range, bool) { with_pointers_.insert(where); });
      }
    }
  }

  void name(const newcomer& arrival) {
    account& variable = *arrival.of;
    const bool is_written_unseen = variable.is_changing();
    variable.is_named = variable.constant.was_named = true;
    variable.is_state = arrival.is_state;
    variable.uploads = 1;
    holding& outside = books_.outside->hold(variable);
    if (arrival.is_state) {
      variable.latest_cell = std::make_shared<cell>();
      if (!variable.constant.is_isolated) outside.state = variable.latest_cell;
    } else {
      if (variable.writes == 0 && arrival.address != 0 && !arrival.bytes->must_be_kept())
        variable.initial = arrival.bytes;
      variable.latest.assign(variable.whole(), arrival.bytes);
      if (start_with(outside.own, arrival.bytes, variable.uploaded))
        variable.uploaded.assign(variable.whole(), true);
      if (variable.constant.is_isolated) outside.own = {};
    }
    for (const auto& [where, index] : variable.sites) {
      where->named.push_back(index);
      slot& original = where->original->slots[index];
      if (arrival.is_state) {
        variable.latest_cell->in = where->original.get();
        original.state = variable.latest_cell;
      } else if (original.address == arrival.address ||
                 !where->members[index].declared->is_unread) {
        original.holds.assign(variable.whole(), arrival.bytes);
      }
      if (!is_written_unseen) continue;
      if (variable.has_given_address || variable.constant.is_isolated)
        where->has_given_original = true;
      books_.outside->tenancy_at(where).by_address = where->original;
    }
    if (variable.has_given_address) books_.note_named_address();
  }

  void publish() {
    std::vector<std::pair<site*, std::string>> in_turns;
    std::vector<std::pair<residence*, CUdeviceptr>> leaving;
    std::unique_lock lock(books_.mutex);
    for (const auto& [constant, arrival] : newcomers_) {
      name(arrival);
      for (const auto& [where, index] : arrival.of->sites) {
        for (const load_ref& in : where->exposed) {
          if (std::exchange(in->slots[index].is_joined, false))
            leaving.emplace_back(arrival.of->copies.get(), in->slots[index].address);
        }
      }
    }
    for (const auto& where : sites_) {
      std::string why = obstacle_in(*where);
      ++where->layout;
      where->has_owners = true;
      where->can_split = why.empty() && !where->lone_copy;
      where->has_isolated = std::ranges::any_of(where->named, [&](std::size_t index) {
        return where->members[index].of->constant.is_isolated.load();
      });
      if (with_pointers_.contains(where)) {
        where->by_pointer = where->original;
        why = "a variable of their module points to a named one";
      }
      if (why.empty() && where->has_given_original)
        why = "the program has a named variable's address";
      if (!why.empty()) in_turns.emplace_back(where.get(), std::move(why));
    }
    lock.unlock();
    auto paused = pauses_.begin();
    for (const auto& [constant, arrival] : newcomers_ | std::views::reverse) {
      for (const auto& [copies, address] : leaving) {
        if (copies == arrival.of->copies.get()) paused->remove_extra(address);
      }
      ++paused;
      arrival.of->copies->owned = arrival.of->generation;
    }
    for (const auto& [where, why] : in_turns) tell_of_turns(*where, why);
  }

  ledger& books_;
  const named_variables& names_;
  std::map<const record*, newcomer> newcomers_;
  std::set<std::shared_ptr<site>> sites_;
  std::set<std::shared_ptr<site>> with_pointers_;
  std::forward_list<pause> pauses_;  ///< Of `newcomers_`, from the last to the first.
};

}  // namespace

void name_variables(ledger& books, const named_variables& names) {
  const relaxed_capture relaxed;
  naming(books, names).run();
  for (record* constant : names.constants) {
    if (constant->made_by != origin::plain &&
        residence_of(*constant, *books.where).has_owners(*constant)) {
      follow_copies(books, claim_to_read(*constant, *books.where, false));
    }
  }
}

bool start_with(value& own, const piece_ref& whole, const byte_map<bool>& uploaded) {
  const byte_range all{0, whole->bytes.size()};
  const auto is_set = [&](byte_range gap) {
    return std::ranges::any_of(std::span(whole->bytes).subspan(gap.begin, gap.size()),
                               [](std::byte byte) { return byte != std::byte{0}; });
  };
  if (uploaded.find_gap(all, is_set)) return own.assign(all, whole), true;
  uploaded.for_each(all, [&](byte_range part, bool) { own.assign(part, whole); });
  return false;
}

}  // namespace cbank::runtime
