#include "runtime/owners/habits.hpp"

#include <algorithm>
#include <array>

#include "runtime/model/catalogue.hpp"
#include "runtime/owners/loads.hpp"
#include "runtime/owners/scopes.hpp"

namespace cbank::runtime {
namespace {

/// While all this is the same, a habit's pointers are good and its owners are the caller's.
struct circumstances {
  bool operator==(const circumstances&) const = default;

  const module* code;
  std::uint64_t changes;  ///< The catalogue's.
  std::uint64_t isolation;
  std::uint64_t holdings;
  std::uint64_t bank;  ///< Its owner's id, or zero.
};

struct habit {
  struct viewer {
    std::uint64_t owner_id;
    holding* own;
  };

  circumstances formed_in;
  std::uint64_t context;
  std::uint64_t stream;
  ledger* books;
  site* where;
  site_load* in;
  std::uint64_t layout;
  bool is_bound;
  std::array<viewer, 16> viewers;  ///< Of the site's named variables.
};

habit& habit_at(const module& code, CUstream stream) noexcept {
  thread_local std::array<habit, 16> habits{};
  const auto key =
      reinterpret_cast<std::uintptr_t>(&code) ^ reinterpret_cast<std::uintptr_t>(stream);
  return habits[key * 0x9E3779B97F4A7C15 >> 60U];
}

/// Empty in nested scopes, and in one whose bank has been destroyed.
std::optional<circumstances> circumstances_now(const module& code) noexcept {
  const cbank_scope* const scope = innermost_scope();
  if (scope != nullptr && (scope->outer != nullptr || scope->entered->is_abandoned))
    return std::nullopt;
  return circumstances{&code, catalogue::instance().changes(), code.isolation, own_holdings,
                       scope != nullptr ? scope->entered->values->id : 0};
}

/// Like `use`, for the load of a habit.
class habitual_use {
 public:
  habitual_use(const module& code, CUstream stream) : known_(habit_at(code, stream)) {
    if (known_.formed_in.code != &code || circumstances_now(code) != known_.formed_in) return;
    const binding bound = binding_for(code);
    if (bound.current.id != known_.context || (stream != CU_STREAM_LEGACY && is_capturing(stream)))
      return;
    unsigned long long id = 0;
    driver().cuStreamGetId(stream, &id);
    if (id == known_.stream && !*known_.books->sweep_is_due) on_.emplace(bound, stream, id);
  }
  habitual_use(const habitual_use&) = delete;
  habitual_use& operator=(const habitual_use&) = delete;
  ~habitual_use() {
    if (is_held_) release([] {});
  }

  explicit operator bool() const noexcept { return on_.has_value(); }
  const habit& operator*() const noexcept { return known_; }
  const habit* operator->() const noexcept { return &known_; }
  const queue& on() const noexcept { return *on_; }

  /// Takes the load if it is ready, and `is_fit()` under the ledger's lock.
  template <class Test>
  bool take(bool is_exclusive, Test is_fit) {
    {
      const std::scoped_lock lock(known_.books->mutex);
      if (known_.where->layout != known_.layout) return false;
      site_load& in = *known_.in;
      const bool is_ready = is_exclusive
                                ? in.readers == 0 && in.marks.precede(known_.stream)
                                : in.written == nullptr || in.written->precedes(known_.stream);
      if (in.has_writer || in.waiting_writers != 0 || !is_ready || !is_fit()) return false;
      is_held_ = true;
      in.has_writer = is_exclusive_ = is_exclusive;
      in.readers += is_exclusive ? 0 : 1;
      in.last_use = ++known_.where->uses;
      // Two marks take turns: one after the uploads, and one after the launches.
      end_ = in.marks.take(known_.stream);
      if (is_exclusive && end_ != in.written)
        in.spare_mark = std::exchange(end_, std::move(in.written));
      if (is_exclusive) in.written.reset();
      if (end_ == nullptr || end_ == in.written) end_ = std::move(in.spare_mark);
    }
    end_ = prepare_mark(*on_, std::move(end_));
    return true;
  }

  /// `note()` runs under the ledger's lock, while the load is still held.
  template <class Note>
  void finish(Note note) {
    require_recorded(release(note));
  }

 private:
  template <class Note>
  CUresult release(Note note) noexcept {
    is_held_ = false;
    const CUresult status = record_or_lose(end_, *on_);
    const std::scoped_lock lock(known_.books->mutex);
    note();
    site_load& in = *known_.in;
    if (is_exclusive_) in.written = end_;
    in.has_writer = false;
    in.readers -= is_exclusive_ ? 0 : 1;
    in.marks.add(std::move(end_));
    return status;
  }

  const habit& known_;
  std::optional<queue> on_;
  mark_ref end_;
  bool is_held_ = false;
  bool is_exclusive_ = false;
};

/// Whether the load has all that the habit's owners see.
bool is_full(const habit& known) {
  const site& where = *known.where;
  const site_load& in = *known.in;
  if (!in.is_original() && in.shared_writes != where.shared_writes) return false;
  for (std::size_t i = 0; i < where.named.size(); ++i) {
    const account& variable = *where.members[where.named[i]].of;
    const slot& copy = in.slots[where.named[i]];
    const auto [owner_id, own] = known.viewers[i];
    if (variable.is_state) {
      const cell& state = own != nullptr && own->state ? *own->state : *variable.latest_cell;
      if (state.in != &in) return false;
    } else if (copy.is_unsure || copy.is_as != stamp_of(owner_id, own, variable)) {
      return false;
    }
  }
  return true;
}

}  // namespace

void form_habit(ledger& books, const need& met, const queue& on) {
  const site& where = *met.where;
  if (met.chosen == nullptr || met.anchor != nullptr || where.lone_copy) return;
  const std::optional<circumstances> now = circumstances_now(*where.code);
  habit& fresh = habit_at(*where.code, on.stream);
  const std::scoped_lock lock(books.mutex);
  if (!now || !where.has_owners || where.layout != met.layout || where.isolation < now->isolation ||
      where.named.size() > fresh.viewers.size()) {
    return;
  }
  fresh = {*now,
           on.current.id,
           on.id(),
           &books,
           met.where.get(),
           met.chosen,
           where.layout,
           anchor_of(met) != nullptr,
           {}};
  for (std::size_t i = 0; i < where.named.size(); ++i) {
    const account& variable = *where.members[where.named[i]].of;
    fresh.viewers[i] = {met.values.stamp_of(variable).first, met.values.holding_of(variable)};
  }
}

bool launch_as_before(const kernel& wanted, const void* original, CUstream stream,
                      const launcher& perform) {
  habitual_use held(*wanted.home, stream);
  if (!held || !held.take(false, [&] { return is_full(*held); })) return false;
  // The driver's own launch is quicker than cudart's by as much as all this takes.
  perform({original, function_in(*held->where, *held->in, wanted),
           held->in->kernels[wanted.index].handle});
  held.finish([] {});
  return true;
}

bool upload_as_before(const variable& to, byte_range bytes, const void* source, CUstream stream,
                      bool blocks, const copier& perform) {
  if (!to.constant->was_named) return false;
  habitual_use held(*to.home, stream);
  if (!held || (blocks && held->is_bound) || kind_of(unified(source)) != memory_kind::pageable)
    return false;
  const site& where = *held->where;
  std::size_t position = 0;
  account* variable = nullptr;
  slot* copy = nullptr;
  const auto is_simple = [&] {
    while (position < where.named.size() && where.members[where.named[position]].declared != &to)
      ++position;
    if (position == where.named.size() || !where.exposed.empty()) return false;
    variable = where.members[where.named[position]].of.get();
    copy = &held->in->slots[where.named[position]];
    return !variable->is_state && held->viewers[position].own != nullptr;
  };
  auto fresh = std::make_shared<piece>(bytes.begin);
  fresh->bytes.reserve(bytes.size());
  if (!held.take(true, is_simple)) return false;
  perform(copy->address + bytes.begin);
  const auto* const first = static_cast<const std::byte*>(source);
  fresh->bytes.assign(first, first + bytes.size());
  const piece_ref complete = std::move(fresh);
  held.finish([&] {
    const auto [owner_id, own] = held->viewers[position];
    const bool is_full =
        bytes == variable->whole() || copy->is_as == stamp_of(owner_id, own, *variable);
    note_upload(*variable, *own, bytes, complete, false);
    copy->holds.assign(bytes, complete);
    copy->is_as = is_full ? stamp_of(owner_id, own, *variable) : stamp();
  });
  return true;
}

bool upload_shared_as_before(const variable& to, byte_range bytes, const void* source,
                             CUstream stream, const std::function<void(const queue&)>& note) {
  if (innermost_scope() == nullptr && to.home->isolation == 0) return false;
  habitual_use held(*to.home, stream);
  if (!held) return false;
  site& where = *held->where;
  site_load& in = *held->in;
  const auto member = std::ranges::find(where.members, &to, &site::member::declared);
  if (member == where.members.end() || kind_of(unified(source)) != memory_kind::pageable)
    return false;
  const auto index = static_cast<std::size_t>(member - where.members.begin());
  std::uint64_t writes = 0;
  if (!held.take(true, [&] {
        writes = where.shared_writes;
        return !in.is_original() && in.shared_writes == writes;
      })) {
    return false;
  }
  std::array both{
      transfer{where.original->slots[index].address + bytes.begin, unified(source), bytes.size()},
      transfer{in.slots[index].address + bytes.begin, unified(source), bytes.size()}};
  {
    const turn writing(held.on().owner.writers, held.on().key);
    held.on().upload(both);
  }
  note(held.on());
  held.finish([&] {
    if (where.shared_writes != writes + 1) return;  // Another thread has written too.
    in.shared_writes = where.shared_writes;
    in.slots[index].writes = member->of->writes;
  });
  return true;
}

}  // namespace cbank::runtime
