#include "runtime/owners/shared.hpp"

#include <algorithm>

#include "runtime/model/catalogue.hpp"
#include "runtime/owners/addresses.hpp"

namespace cbank::runtime {
namespace {

/// No constant is larger, and a `__device__` variable has no value by bytes.
constexpr std::size_t largest_constant = 64U << 10U;

void count_upload(account& variable, byte_range bytes) {
  bytes = bytes.within(variable.whole());
  if (variable.constant.size <= largest_constant) variable.uploaded.assign(bytes, true);
  count_write(variable, bytes, true);
}

void list_original(ledger& books, const claimed& constant, const variable& registered,
                   bool is_given) {
  const auto last = first_extra_in(*constant.copies);
  const auto copy =
      std::ranges::find(constant.copies->begin(), last, registered.serial, &device_copy::serial);
  if (copy == last) return;
  std::unique_lock lock(books.mutex);
  const load_ref original = books.site_of(*registered.home)->original;
  lock.unlock();
  list_address(copy->address, *constant.constant, original, is_given);
}

/// If the variable is named later, the graph's replays must be known for uploads.
void note_captured_write(ledger& books, const claimed& constant, byte_range bytes,
                         const queue& writer) {
  for (const variable_ref& copy : catalogue::instance().variables_of(*constant.constant).in_files) {
    if (const variable* const registered = catalogue::instance().registered(copy->stand_in))
      list_original(books, constant, *registered, false);
  }
  std::vector<std::pair<CUdeviceptr, load_ref>> joined;
  std::unique_lock lock(books.mutex);
  account& variable = *books.account_of(*constant.constant, *constant.state);
  std::shared_ptr<void> token = variable.graphs.join();
  count_write(variable, bytes, false);
  for (const auto& [where, index] : variable.sites) {
    for (const load_ref& in : where->exposed) {
      if (in->slots[index].is_joined) joined.emplace_back(in->slots[index].address, in);
    }
  }
  lock.unlock();
  for (const auto& [address, in] : joined) list_address(address, *constant.constant, in, false);
  writer.give_to_graph({{}, std::move(token)});
}

}  // namespace

void count_write(account& variable, byte_range bytes, bool has_reached_list) {
  const std::uint64_t before = variable.writes++;
  variable.written = variable.written.joined(bytes);
  for (const auto& [where, index] : variable.sites) {
    ++where->shared_writes;
    for (const load_ref& in : where->exposed) {
      slot& copy = in->slots[index];
      if (has_reached_list && copy.is_joined && copy.writes == before)
        copy.writes = variable.writes;
    }
  }
}

// While no other load follows the variable, a write needs no mark: naming the variable waits for
// the whole context.
bool note_unfollowed_write(const claimed& constant, byte_range bytes, context& current) {
  if (constant->is_followed) return false;
  ledger& books = ledger_of(current);
  const std::scoped_lock lock(books.mutex);
  count_upload(*books.account_of(*constant.constant, *constant.state), bytes);
  return true;
}

void note_shared_write(const claimed& constant, byte_range bytes, const queue& writer) {
  if (!catalogue::instance().has_binaries() || bytes.size() == 0) return;
  if (!writer.capturing && note_unfollowed_write(constant, bytes, writer.owner)) return;
  ledger& books = ledger_of(writer.owner);
  if (writer.capturing) return note_captured_write(books, constant, bytes, writer);
  const std::uint64_t stream = writer.id();
  std::unique_lock lock(books.mutex);
  account& variable = *books.account_of(*constant.constant, *constant.state);
  mark_ref arrival = variable.arriving.take(stream);
  lock.unlock();
  std::exception_ptr problem;
  try {
    arrival = prepare_mark(writer, std::move(arrival));
  } catch (...) {
    problem = std::current_exception();
  }
  const CUresult status = record_or_lose(arrival, writer);
  mark_list to_poll;
  lock.lock();
  count_upload(variable, bytes);
  if (variable.arriving.add(std::move(arrival))) variable.arriving.list_open(stream, to_poll);
  lock.unlock();
  if (problem) std::rethrow_exception(problem);
  require_recorded(status);
  poll(to_poll);
}

void note_shared_address(const claimed& constant, const variable& given, context& current) {
  ledger& books = ledger_of(current);
  list_original(books, constant, given, true);
  const std::scoped_lock lock(books.mutex);
  account& variable = *books.account_of(*constant.constant, *constant.state);
  if (!std::exchange(variable.has_given_address, true))
    count_write(variable, variable.whole(), false);
}

void note_shared_address(const claimed& constant, context& current) {
  if (!catalogue::instance().has_binaries()) return;
  for (const variable_ref& copy : catalogue::instance().variables_of(*constant.constant).in_files) {
    const variable* const registered = catalogue::instance().registered(copy->stand_in);
    if (registered != nullptr && copy->serial == constant.copies->front().serial)
      return note_shared_address(constant, *registered, current);
  }
}

}  // namespace cbank::runtime
