#include "runtime/owners/stored_bytes.hpp"

#include <algorithm>

namespace cbank::runtime {

// A graph writes a load, and the bytes go from there into a piece. So the loads are read first.
bool may_be_stored(record& constant, context& current, byte_range range,
                   const std::function<bool(std::span<const std::byte>)>& test) {
  const auto is_at = [&](CUdeviceptr address, std::size_t size) {
    std::vector<std::byte> bytes(size);
    try {
      download(bytes.data(), address, size, current.own_stream());
    } catch (const failure&) {
      return true;  // Another thread may have just ended that load.
    }
    return test(bytes);
  };
  ledger& books = ledger_of(current);
  residence& state = residence_of(constant, current);
  std::vector<CUdeviceptr> in_loads;
  std::unique_lock lock(books.mutex);
  const std::shared_ptr<account> variable = books.account_of(constant, state);
  for (const auto& [where, index] : variable->sites) {
    in_loads.push_back(where->original->slots[index].address);
    for (const load_ref& in : where->extra) {
      if (in->is_exposed || in->was_exposed) in_loads.push_back(in->slots[index].address);
    }
  }
  lock.unlock();
  if (std::ranges::any_of(in_loads, [&](CUdeviceptr first) {
        return first != 0 && is_at(first + range.begin, range.size());
      })) {
    return true;
  }
  lock.lock();
  const std::vector<std::weak_ptr<const piece>> pieces = variable->opaque;
  lock.unlock();
  return std::ranges::any_of(pieces, [&](const std::weak_ptr<const piece>& weak) {
    const piece_ref kept = weak.lock();
    if (kept == nullptr || !kept->staged) return kept != nullptr && test(kept->bytes);
    poll({kept->ready});
    return !kept->ready->has_passed || is_at(unified(kept->staged.get()), kept->staged_bytes);
  });
}

}  // namespace cbank::runtime
