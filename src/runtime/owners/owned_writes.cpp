// An upload to a named constant becomes a piece of its owner's value. It also goes at once to a
// load that is free for its stream, where the launch will then find it, and to the exposed loads
// that have to see it. An upload to named state goes to its owner's cell.

#include <algorithm>

#include "runtime/owners/audience.hpp"
#include "runtime/owners/nodes.hpp"
#include "runtime/owners/owned.hpp"

namespace cbank::runtime {
namespace {

bool sees(const view& values, const account& variable, const piece_ref& fresh, byte_range bytes) {
  bool is_seen = false;
  for_each_seen(values.value_of(variable), variable.latest, bytes,
                [&](byte_range, const piece_ref& seen) { is_seen = is_seen || seen == fresh; });
  return is_seen;
}

}  // namespace

owner& owned::uploader() {
  if (values_.owner_of(*variable_) == nullptr) values_.thread = &books_.this_thread();
  owner& writer = *values_.owner_of(*variable_);
  // Only the thread itself adds to its holdings.
  if (&writer == values_.thread && writer.find(*variable_) == nullptr) ++own_holdings;
  return writer;
}

/// Hold the ledger's lock.
void owned::note(const piece_ref& fresh, byte_range bytes, bool is_private) {
  owner& writer = uploader();
  const bool is_bank = &writer != values_.thread && &writer != values_.outside;
  note_upload(*variable_, writer.hold(*variable_), bytes, fresh, is_private && is_bank);
}

void owned::write(const owned_write& request) {
  if (on_.capturing) return capture(request);
  uploader();
  if (variable_->is_state) return write_state(request);
  const byte_range bytes = request.bytes;
  std::shared_ptr<piece> fresh;
  if (request.source != nullptr) {
    fresh = std::make_shared<piece>(bytes.begin);
  } else {
    fresh = staged_piece(bytes, on_, [&](CUdeviceptr to) {
      if (request.has_gaps) {
        read(false, [&](CUdeviceptr from) {
          driver().cuMemcpyAsync(to, from + bytes.begin, bytes.size(), on_.stream);
        });
      }
      request.perform(to);
    });
  }
  fresh->needs = request.needs;
  // To read a pinned source twice is quicker than to copy on from the staging.
  if (request.source != nullptr ? request.keeps_order : !request.has_gaps)
    return write_in_order(request, fresh);
  if (request.source != nullptr) read_into(*fresh, request.source, request.bytes.size());
  {
    const std::scoped_lock lock(books_.mutex);
    note(fresh, bytes, request.is_private);
  }
  spread(fresh, bytes);
}

/// The caller's own copy takes the place of cbank's. If no load is free, a host source still goes
/// to memory that nobody reads, for the order that the copy gives.
void owned::write_in_order(const owned_write& request, const std::shared_ptr<piece>& fresh) {
  const account::membership part = first_site();
  need wanted{.where = part.where,
              .values = view_at(*part.where),
              .only = variable_.get(),
              .writes = true,
              .is_filled = false,
              .is_optional = true};
  if (request.blocks) wait_if_bound(wanted);
  {
    use held(books_, {&wanted, 1}, on_, room_);
    slot* const copy = wanted.chosen != nullptr ? &wanted.chosen->slots[part.index] : nullptr;
    if (copy != nullptr) {
      request.perform(copy->address + request.bytes.begin);
    } else if (request.source != nullptr) {
      staged_piece(request.bytes, on_, request.perform);
    }
    if (request.source != nullptr) read_into(*fresh, request.source, request.bytes.size());
    std::unique_lock lock(books_.mutex);
    note(fresh, request.bytes, request.is_private);
    if (copy != nullptr) held.note_copy(*copy, request.bytes, fresh);
    lock.unlock();
    held.finish();
  }
  spread(fresh, request.bytes, part.where.get());
}

void owned::spread(const piece_ref& fresh, byte_range bytes, const site* tried) {
  std::pmr::vector<need> in_free(room_);
  std::pmr::vector<need> in_exposed(room_);
  std::pmr::vector<std::shared_ptr<owner>> kept(room_);
  std::unique_lock lock(books_.mutex);
  for (const account::membership& part : variable_->sites)
    in_free.push_back({.where = part.where, .only = variable_.get(), .only_fills = true});
  lock.unlock();
  for (need& wanted : in_free) wanted.values = view_at(*wanted.where);

  lock.lock();
  for (const need& wanted : in_free) {
    if (wanted.where->exposed.empty()) continue;
    const site_load* const anchor = fixed_anchor(*wanted.where, wanted.values);
    for (site_load* const in : audience_of(uploader(), wanted, anchor, bytes, room_)) {
      need eager = wanted;
      eager.anchor = in;
      // On a load where owners take turns, the last upload stands, as it does without cbank.
      if (in != anchor) eager.values.banks = chain_of(in->banks, room_);
      if (!sees(eager.values, *variable_, fresh, bytes)) continue;
      kept.insert(kept.end(), in->banks.begin(), in->banks.end());
      in_exposed.push_back(std::move(eager));
    }
  }
  lock.unlock();
  if (!in_exposed.empty()) use(books_, in_exposed, on_, room_).finish();
  std::erase_if(in_free, [&](const need& wanted) {
    return wanted.where.get() == tried || std::ranges::any_of(in_exposed, [&](const need& done) {
             return done.where == wanted.where &&
                    std::ranges::equal(done.values.banks, wanted.values.banks);
           });
  });
  for (need& wanted : in_free) wanted.is_optional = true;
  if (!in_free.empty()) use(books_, in_free, on_, room_).finish();
}

/// Gives a thread a cell of its own, unless it has one. Returns whether that is new and empty.
bool owned::take_cell(bool is_overwritten) {
  owner& writer = uploader();
  std::unique_lock lock(books_.mutex);
  if (writer.hold(*variable_).state != nullptr) return false;
  // Take over the latest cell if nobody has it: its thread has ended, or it is the very first.
  cell_ref state = variable_->latest_cell.use_count() == 1 ? variable_->latest_cell : nullptr;
  const bool is_empty = state == nullptr && is_overwritten;
  lock.unlock();
  if (state == nullptr) state = is_empty ? std::make_shared<cell>() : copy_of_cell();
  lock.lock();
  writer.hold(*variable_).state = std::move(state);
  return is_empty;
}

void owned::write_state(const owned_write& request) {
  const bool is_empty = take_cell(request.bytes == variable_->whole() && !request.has_gaps);
  try {
    const account::membership part = first_site();
    need wanted{.where = part.where,
                .values = view_at(*part.where),
                .only = variable_.get(),
                .writes = true};
    if (request.blocks) wait_if_bound(wanted);
    use held(books_, {&wanted, 1}, on_, room_);
    if (wanted.chosen == nullptr) fail(errc::not_enrolled, "its module has been unloaded");
    request.perform(wanted.chosen->slots[part.index].address + request.bytes.begin);
    note_written(held, *wanted.chosen, request.bytes);
    held.finish();
  } catch (...) {
    const std::scoped_lock lock(books_.mutex);
    holding& own = uploader().hold(*variable_);
    if (is_empty && !own.has_uploaded) own.state.reset();
    throw;
  }
}

void owned::capture(const owned_write& request) {
  std::unique_lock lock(books_.mutex);
  const std::vector<account::membership> sites = variable_->sites;
  lock.unlock();
  if (claim_) {
    // The graph would miss a module that is attached later.
    std::unique_lock joining(copies_.mutex);
    std::shared_ptr<void> token = copies_.graphs.join();
    joining.unlock();
    on_.give_to_graph({{}, std::move(token)});
  }
  for (const account::membership& part : sites) {
    const auto* const declared = part.where->members[part.index].declared;
    if (declared != nullptr && declared->is_unread && sites.size() > 1) continue;
    const graph_copy copy = copy_for_graph(part, request.bytes);
    request.perform(copy.address + request.bytes.begin);
    bind_captured(copy.in, copy.banks, on_);
  }
}

void owned::prepare_replay() {
  claim_.reset();  // The caller goes on to other variables.
  uploader();
  if (variable_->is_state) take_cell(false);
}

piece_ref owned::note_written(use& held, site_load& in, byte_range written) {
  std::unique_lock lock(books_.mutex);
  if (variable_->is_state) {
    holding& own = uploader().hold(*variable_);
    own.has_uploaded = true;
    variable_->latest_cell = own.state;
    return nullptr;
  }
  const auto part =
      std::ranges::find(variable_->sites, in.where.lock(), &account::membership::where);
  if (part == variable_->sites.end()) return nullptr;
  slot& copy = in.slots[part->index];
  copy.is_unsure = true;  // Unless the rest succeeds.
  lock.unlock();
  const std::shared_ptr<piece> fresh = staged_piece(written, on_, [&](CUdeviceptr to) {
    driver().cuMemcpyAsync(to, copy.address + written.begin, written.size(), on_.stream);
  });
  lock.lock();
  note(fresh, written, variable_->constant.made_by != origin::plain);
  held.note_copy(copy, written, fresh);
  copy.is_unsure = false;
  return fresh;
}

}  // namespace cbank::runtime
